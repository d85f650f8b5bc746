package strew.gateway.push;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import strew.gateway.s3.protocol.PushProtocol;
import strew.keyservice.enclave.Mode;
import strew.keyservice.enclave.Prover;
import strew.keyservice.enclave.Verifier;

/// Proves to the gateway which chunks this machine holds, and learns which of them need not be sent.
final class Proofs implements AutoCloseable {
    private final PushClient remote;
    private final Prover prover;
    private volatile String session = "";

    private Proofs(PushClient remote, Prover prover) {
        this.remote = remote;
        this.prover = prover;
    }

    /// Starts the enclave, and has the gateway attest it.
    static Proofs begin(PushClient remote, S3Location object, Mode mode) throws IOException {
        var proofs = new Proofs(remote, new Prover(mode));
        try {
            proofs.attest(object);
            return proofs;
        } catch (IOException | RuntimeException e) {
            proofs.close();
            throw e;
        }
    }

    private void attest(S3Location object) throws IOException {
        byte[] answer = remote.step("hello", object, Map.of(), new byte[0]);
        String id = HexFormat.of().formatHex(answer, 0, PushProtocol.SESSION_BYTES);
        byte[] greeting = prover.greet(Arrays.copyOfRange(answer, PushProtocol.SESSION_BYTES, answer.length));
        remote.step("attest", object, Map.of("session", id), greeting);
        session = id;
    }

    String session() {
        return session;
    }

    /// Returns, by chunk number, the fingerprint, length and ticket of each chunk that the gateway holds and no base
    /// has. Takes one part at a time, since proofs must arrive in order.
    synchronized Map<Integer, byte[]> held(S3Location object, Part part, BaseChunkIndex bases) throws IOException {
        try {
            return ask(object, part, bases);
        } catch (ErrorResponseException _) {
            attest(object); // A gateway that has restarted has forgotten the session.
            return ask(object, part, bases);
        }
    }

    private Map<Integer, byte[]> ask(S3Location object, Part part, BaseChunkIndex bases) throws IOException {
        Map<Integer, byte[]> held = new HashMap<>();
        for (List<List<Integer>> batches : Lists.partition(batches(part, bases), PushProtocol.MOST_PROOFS)) {
            List<byte[]> proofs = new ArrayList<>();
            var body = new ByteArrayOutputStream();
            for (List<Integer> batch : batches) {
                proofs.add(prover.prove(Lists.transform(batch, part::chunk)));
                body.writeBytes(Ints.toByteArray(proofs.getLast().length));
                body.writeBytes(proofs.getLast());
            }
            var answer = new ByteArrayInputStream(
                    remote.step("query", object, Map.of("session", session), body.toByteArray()));
            for (int i = 0; i < batches.size(); i++) {
                int at = Verifier.FIRST_PROVEN;
                for (int chunk : batches.get(i)) {
                    byte[] proven = Arrays.copyOfRange(proofs.get(i), at, at + Verifier.PROVEN_BYTES);
                    at += proven.length;
                    if (answer.read() == 1) {
                        held.put(chunk, Bytes.concat(proven, answer.readNBytes(PushProtocol.TICKET_BYTES)));
                    }
                }
            }
        }
        return held;
    }

    /// A chunk that is too long for the enclave is left out, and so is sent.
    private static List<List<Integer>> batches(Part part, BaseChunkIndex bases) {
        List<List<Integer>> batches = new ArrayList<>();
        int room = 0;
        for (int chunk = 0; chunk < part.chunks(); chunk++) {
            int length = part.chunk(chunk).remaining();
            if (length <= Prover.MOST_BYTES && bases.find(part.label(chunk)) == BaseChunkIndex.ABSENT) {
                if (length > room || batches.getLast().size() == Prover.MOST_CHUNKS) {
                    batches.add(new ArrayList<>());
                    room = Prover.MOST_BYTES;
                }
                batches.getLast().add(chunk);
                room -= length;
            }
        }
        return batches;
    }

    @Override
    public void close() {
        prover.close();
    }
}
