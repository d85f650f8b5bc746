package strew.keyservice.enclave;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import strew.enclave.CoreException;
import strew.enclave.NativeCore;
import strew.keyservice.KeyService;
import strew.keyservice.KeySource;
import strew.keyservice.Link;
import strew.keyservice.Rate;
import strew.keyservice.RefusedException;
import strew.keyservice.RefusedException.Reason;

/// The key enclave's host. It passes messages that it cannot read, and keeps what the enclave seals.
public final class Enclave implements KeyService {
    private final Mode mode;
    private final Rate rate;
    private final NativeCore core;
    private final SealedFile file;
    private final @Nullable Speculator speculator;
    private volatile boolean awaitingSecret;

    private Enclave(Mode mode, Rate rate, NativeCore core, SealedFile file, boolean unsealed, boolean speculate) {
        this.mode = mode;
        this.rate = rate;
        this.core = core;
        this.file = file;
        this.awaitingSecret = !unsealed && mode != Mode.SIMULATION;
        this.speculator = speculate ? new Speculator(core) : null;
    }

    /// Starts an enclave, which has no secret until it unseals one or a gateway provisions it.
    ///
    /// @param directory holds the sealed secret, and is created if need be
    /// @param hostHalf the host's 32-byte sub-secret, the same at every start and on every replica
    /// @param speculate whether to precompute masks
    /// @throws IOException with a sentence that says why it cannot start, and what to do
    public static Enclave start(Mode mode, Path directory, byte[] hostHalf, Rate rate, boolean speculate)
            throws IOException {
        checkArgument(
                hostHalf.length == KeySource.BYTES,
                "a host half has %s bytes, not %s",
                KeySource.BYTES,
                hostHalf.length);
        mode.requireAvailable();
        SealedFile file = SealedFile.in(directory);
        byte[] sealed = file.read();
        try {
            NativeCore core = NativeCore.start(mode.code, hostHalf, sealed, rate.perSecond(), rate.burst(), speculate);
            return new Enclave(mode, rate, core, file, sealed.length > 0, speculate);
        } catch (CoreException e) {
            throw new IOException(whyNotStarted(e, mode, file.path()), e);
        } finally {
            Arrays.fill(sealed, (byte) 0);
        }
    }

    private static String whyNotStarted(CoreException e, Mode mode, Path sealed) {
        String delete = ": delete it, and the first gateway to connect provisions the same secret again.";
        return switch (e.status()) {
            case NEWER -> sealed + " was written by a newer strew: upgrade this one.";
            case CANNOT_UNSEAL ->
                sealed + " is damaged" + (mode == Mode.SGX ? ", or is from another processor or build" : "") + delete;
            case OTHER_MODE -> sealed + " was not sealed in " + mode + " mode" + delete;
            case OTHER_HOST_HALF ->
                sealed + " was sealed with another host half: restore that half, or delete the file to accept new"
                        + " keys, which do not deduplicate against old data.";
            default ->
                "The key enclave did not start in %s mode (%s)%s."
                        .formatted(
                                mode,
                                e.getMessage(),
                                mode == Mode.SGX
                                        ? ": check that libsgx-enclave-common is installed and that this user may"
                                                + " open the SGX device"
                                        : "");
        };
    }

    /// A link for a gateway in this process. Closing it leaves the enclave running.
    public Link link(String gateway) {
        return message -> answer(gateway, message);
    }

    @Override
    public byte[] answer(String gateway, byte[] message) throws RefusedException {
        try {
            byte[] answer = core.answer(id(gateway), message, Wire.answerCapacity(message));
            if (awaitingSecret) {
                keepSecret();
            }
            if (speculator != null) {
                speculator.answered(message);
            }
            return answer;
        } catch (CoreException e) {
            throw refusal(e, gateway);
        }
    }

    /// No gateway is told that it has joined until the secret would survive a restart.
    private synchronized void keepSecret() throws CoreException, RefusedException {
        if (!awaitingSecret) {
            return;
        }
        byte[] sealed = core.seal();
        try {
            if (sealed.length > 0) {
                file.write(sealed);
                awaitingSecret = false;
            }
        } catch (IOException e) {
            throw new RefusedException(
                    Reason.UNAVAILABLE, "The key enclave cannot write %s: %s".formatted(file.path(), e));
        } finally {
            Arrays.fill(sealed, (byte) 0);
        }
    }

    private RefusedException refusal(CoreException e, String gateway) {
        return switch (e.status()) {
            case MALFORMED -> new RefusedException(Reason.MALFORMED, "The key enclave got a malformed message.");
            case NEWER ->
                new RefusedException(Reason.MALFORMED, "The gateway is newer than the key enclave: upgrade its host.");
            case ALTERED ->
                new RefusedException(Reason.ALTERED, "A message to the key enclave was altered on its way.");
            case REPLAYED -> new RefusedException(Reason.REPLAYED, "The key enclave has seen this message before.");
            case STALE ->
                new RefusedException(Reason.STALE, "The key enclave does not know this channel, or has a newer key.");
            case OVER_RATE ->
                new RefusedException(
                        Reason.OVER_RATE,
                        "The gateway %s asked for more than its %d keys a second, or %d at once."
                                .formatted(gateway, rate.perSecond(), rate.burst()));
            case OTHER_STORE ->
                new RefusedException(
                        Reason.MISMATCH,
                        "The key enclave holds a secret from another store, or from this one with another choice of"
                                + " importing: give each secret an enclave of its own.");
            case FULL ->
                new RefusedException(Reason.UNAVAILABLE, "The key enclave is serving as many gateways as it can.");
            case NO_EVIDENCE ->
                new RefusedException(
                        Reason.UNAVAILABLE,
                        "The key enclave cannot attest itself: its host needs libsgx-dcap-ql and a quote provider.");
            case OK, CANNOT_UNSEAL, OTHER_MODE, OTHER_HOST_HALF, FAILED ->
                new RefusedException(Reason.UNAVAILABLE, "The key enclave cannot answer: " + e.getMessage() + ".");
        };
    }

    /// The caller, which authenticates gateways, must keep this one from opening a new channel.
    @Override
    public void revoke(String gateway) {
        try {
            core.revoke(id(gateway));
        } catch (CoreException e) {
            throw new IllegalStateException("The key enclave cannot renew its key: " + e.getMessage() + ".", e);
        }
    }

    private static byte[] id(String gateway) {
        return Hashing.sha256().hashBytes(gateway.getBytes(UTF_8)).asBytes();
    }

    @Override
    public String describe() {
        return mode.describe();
    }

    @Override
    public void close() {
        if (speculator != null) {
            speculator.close();
        }
        core.close();
    }
}
