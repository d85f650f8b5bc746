package strew.keyservice.enclave;

import java.io.IOException;
import org.junit.jupiter.api.Assumptions;

/// The enclave is built only where there is a C toolchain.
public final class EnclaveBuild {
    private EnclaveBuild() {}

    /// Skips the test if the plain mode was not built. With `CI=true`, or for any other mode, it fails instead.
    public static void require(Mode mode) throws IOException {
        try {
            mode.requireAvailable();
        } catch (IOException e) {
            if (mode != Mode.PLAIN || "true".equals(System.getenv("CI"))) {
                throw e;
            }
            Assumptions.abort(e.getMessage());
        }
    }
}
