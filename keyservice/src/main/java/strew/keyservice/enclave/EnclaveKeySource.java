package strew.keyservice.enclave;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.hash.HashCode;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.GeneralSecurityException;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import strew.keyservice.KeySource;
import strew.keyservice.Link;
import strew.keyservice.RefusedException;
import strew.keyservice.RefusedException.Reason;

/// Keys from an enclave, over channels that its host cannot read. It reopens stale channels, but does not retry an
/// outage.
public final class EnclaveKeySource implements KeySource {
    private static final int CHANNELS = 8;
    private static final int MAX_WAIT_SECONDS = 30;
    /// A restart takes three tries: the batch, a join, and a new channel. The rest allow for the enclave's key being
    /// renewed in between.
    private static final int MAX_TRIES = 6;

    private final Link link;
    private final Provision provision;
    private final Expectation expectation;
    /// A stack, so that no more channels are opened than are needed at once.
    private final BlockingDeque<Lane> idle = new LinkedBlockingDeque<>(CHANNELS);

    private final AtomicReference<@Nullable HashCode> secretId = new AtomicReference<>();

    /// Sends nothing until keys are asked for. Closing the source closes the link.
    public EnclaveKeySource(Link link, Provision provision, Expectation expectation) {
        this.link = link;
        this.provision = provision;
        this.expectation = expectation;
        for (int i = 0; i < CHANNELS; i++) {
            idle.push(new Lane());
        }
    }

    @Override
    public byte[] keys(byte[] requests) throws IOException {
        checkArgument(requests.length % BYTES == 0, "a batch of %s bytes ends inside a request", requests.length);
        byte[] keys = new byte[requests.length];
        Lane lane = borrow();
        try {
            for (int at = 0, length; at < requests.length; at += length) {
                length = Math.min(Wire.MAX_BATCH_KEYS * BYTES, requests.length - at);
                lane.exchange(requests, keys, at, length);
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has P-256 and AES", e);
        } finally {
            idle.push(lane);
        }
        return keys;
    }

    private Lane borrow() throws IOException {
        try {
            Lane lane = idle.pollFirst(MAX_WAIT_SECONDS, TimeUnit.SECONDS);
            if (lane == null) {
                throw new IOException(
                        "Every channel to the key enclave has been busy for " + MAX_WAIT_SECONDS + " seconds.");
            }
            return lane;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The wait for a channel to the key enclave was interrupted.");
        }
    }

    @Override
    public void close() {
        link.close();
    }

    /// A slot for one channel, with whichever of its channel and round are still valid.
    private final class Lane {
        private @Nullable Channel channel;
        private @Nullable Round round;

        void exchange(byte[] requests, byte[] keys, int from, int length) throws IOException, GeneralSecurityException {
            for (int tries = 1; ; tries++) {
                try {
                    if (round == null) {
                        round = join();
                    }
                    round.exchange(requests, keys, from, length);
                    return;
                } catch (RefusedException e) {
                    if (e.reason() != Reason.STALE || tries == MAX_TRIES) {
                        throw e;
                    }
                    round = null;
                }
            }
        }

        private Round join() throws IOException, GeneralSecurityException {
            Channel joining = channel != null ? channel : Channel.open(link, expectation);
            // Kept only if the join works: the two ends may have agreed on different keys.
            channel = null;
            Round joined = joining.join(provision);
            channel = joining;
            HashCode first = secretId.compareAndExchange(null, joined.secretId);
            if (first != null && !first.equals(joined.secretId)) {
                throw new RefusedException(
                        Reason.MISMATCH,
                        "The key enclave now has another secret, so new data would not deduplicate against old:"
                                + " give every replica the same host half, or restart the gateway to accept it.");
            }
            return joined;
        }
    }
}
