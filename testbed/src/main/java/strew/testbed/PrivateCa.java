package strew.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;

/// A certificate authority that nobody trusts, made by openssl.
///
/// @param serverKeyStore PKCS #12 under [#PASSWORD], with a certificate that it has issued for 127.0.0.1
public record PrivateCa(Path certificate, Path serverKeyStore) {
    public static final String PASSWORD = "testbed";

    private static final String REQUEST = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc ";

    public static PrivateCa create(Path directory) throws IOException, InterruptedException {
        openssl(directory, REQUEST + "-keyout ca.key -out ca.pem -subj /CN=authority");
        openssl(
                directory,
                REQUEST + "-keyout server.key -out server.pem -subj /CN=server -CA ca.pem -CAkey ca.key"
                        + " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE");
        openssl(directory, "pkcs12 -export -in server.pem -inkey server.key -out server.p12 -passout pass:" + PASSWORD);
        return new PrivateCa(directory.resolve("ca.pem"), directory.resolve("server.p12"));
    }

    private static void openssl(Path directory, String arguments) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(("openssl " + arguments).split(" ", -1))
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException("openssl failed: " + output);
        }
    }
}
