package strew.keyservice.enclave;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import strew.keyservice.EmbeddedKeySource;
import strew.keyservice.Link;
import strew.keyservice.Rate;
import strew.keyservice.RefusedException;

/// A real enclave for each test, in plain mode unless `-Denclave.mode=SIMULATION` is given.
abstract class Hosted {
    static final Mode MODE = Mode.valueOf(System.getProperty("enclave.mode", "PLAIN"));
    static final byte[] STORE_HALF = requests(1, 101);
    static final byte[] HOST_HALF = requests(1, 102);

    @TempDir
    Path folder;

    Enclave enclave;
    private final List<Enclave> started = new ArrayList<>();

    @BeforeEach
    void startEnclave() throws IOException {
        EnclaveBuild.require(MODE);
        enclave = start("enclave", HOST_HALF, Rate.DEFAULT, true);
    }

    @AfterEach
    void closeEnclaves() {
        started.forEach(Enclave::close);
    }

    Enclave start(String directory, byte[] hostHalf, Rate rate, boolean speculate) throws IOException {
        started.add(Enclave.start(MODE, folder.resolve(directory), hostHalf, rate, speculate));
        return started.getLast();
    }

    void restart(byte[] hostHalf) throws IOException {
        enclave.close();
        enclave = start("enclave", hostHalf, Rate.DEFAULT, true);
    }

    /// Follows the enclave through restarts.
    Link link(String gateway) {
        return message -> enclave.answer(gateway, message);
    }

    static EnclaveKeySource source(Link link) {
        return source(link, Provision.half(STORE_HALF));
    }

    static EnclaveKeySource source(Link link, Provision provision) {
        return new EnclaveKeySource(link, provision, Expectation.unattested(MODE));
    }

    static byte[] requests(int count, long seed) {
        byte[] requests = new byte[32 * count];
        new Random(seed).nextBytes(requests);
        return requests;
    }

    /// The keys for the two halves, computed in Java.
    static byte[] expected(byte[] requests) {
        byte[] secret =
                Hashing.sha256().hashBytes(Bytes.concat(STORE_HALF, HOST_HALF)).asBytes();
        return new EmbeddedKeySource(secret).keys(requests);
    }

    static RefusedException refused(RefusedException.Reason reason, ThrowingCallable call) {
        return (RefusedException) assertThatThrownBy(call)
                .isInstanceOf(RefusedException.class)
                .hasFieldOrPropertyWithValue("reason", reason)
                .actual();
    }
}
