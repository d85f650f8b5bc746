package strew.testbed;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.ByteOrder;
import java.util.Objects;

/// Sets `TCP_MAXSEG`, which Java has no option for. Loopback's own segments are 64 KiB.
final class SegmentSize {
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_MAXSEG = 2;
    private static final int ADDRESS_BYTES = 128;
    private static final int PORT_OFFSET = 2;
    private static final ValueLayout.OfShort PORT = JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN);
    private static final MethodHandle GETSOCKNAME = function("getsockname", JAVA_INT, ADDRESS, ADDRESS);
    private static final MethodHandle SETSOCKOPT =
            function("setsockopt", JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT);

    private SegmentSize() {}

    /// For this process's socket that is bound to `port`, and is yet to connect or accept. Java hides its descriptor.
    static void limit(int port, int bytes) throws IOException {
        boolean done = false;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment size = arena.allocateFrom(JAVA_INT, bytes);
            for (String name : Objects.requireNonNull(new File("/dev/fd").list())) {
                int descriptor = Integer.parseInt(name);
                if (portOf(descriptor, arena) == port) {
                    done |= call(SETSOCKOPT, descriptor, IPPROTO_TCP, TCP_MAXSEG, size, Integer.BYTES);
                }
            }
        }
        if (!done) {
            throw new IOException("cannot set the segment size of port " + port);
        }
    }

    private static int portOf(int descriptor, Arena arena) {
        MemorySegment address = arena.allocate(ADDRESS_BYTES, Long.BYTES);
        return call(GETSOCKNAME, descriptor, address, arena.allocateFrom(JAVA_INT, ADDRESS_BYTES))
                ? Short.toUnsignedInt(address.get(PORT, PORT_OFFSET))
                : -1;
    }

    private static boolean call(MethodHandle function, Object... arguments) {
        try {
            return (int) function.invokeWithArguments(arguments) == 0;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @SuppressWarnings("restricted")
    private static MethodHandle function(String name, MemoryLayout... parameters) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(JAVA_INT, parameters));
    }
}
