package strew.keyservice.enclave;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;
import strew.enclave.NativeCore;

/// Where the key core runs. There is no fallback from one mode to another.
public enum Mode {
    PLAIN(NativeCore.PLAIN, "as an ordinary library, with no hardware protection"),
    SIMULATION(NativeCore.SIMULATION, "in Open Enclave's simulator, with no hardware protection"),
    SGX(NativeCore.SGX, "inside Intel SGX, which hides its secret from the host");

    final int code;
    private final String where;

    Mode(int code, String where) {
        this.code = code;
        this.where = where;
    }

    /// A sentence for status and logs.
    public String describe() {
        return "The key enclave runs in %s mode, %s.".formatted(this, where);
    }

    /// Says why this machine cannot host an enclave in this mode, if it cannot.
    public void requireAvailable() throws IOException {
        // The names that the kernel's driver and Intel's two older ones give the device.
        if (this == SGX
                && Stream.of("/dev/sgx_enclave", "/dev/sgx/enclave", "/dev/isgx")
                        .noneMatch(device -> Files.exists(Path.of(device)))) {
            throw new IOException("The sgx mode needs Intel SGX hardware, and this machine has no /dev/sgx_enclave:"
                    + " enable SGX in its firmware, or choose the plain mode, which gives no hardware protection.");
        }
        NativeCore.load(code);
    }

    /// The name as users write it.
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
