package strew.store.runtime;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/// The process's file descriptors, which sockets use too.
public final class OpenFiles {
    private OpenFiles() {}

    /// What `ulimit -n` allows, which the JVM has raised to the hard limit.
    public static long limit() {
        long limit = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount()
                : -1;
        return limit > 0 ? limit : Integer.MAX_VALUE;
    }

    public static long inUse() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getOpenFileDescriptorCount()
                : 0;
    }

    /// How many the embedded catalog may keep open.
    public static int forCatalog() {
        return Math.clamp(limit() / 8, 32, 512);
    }
}
