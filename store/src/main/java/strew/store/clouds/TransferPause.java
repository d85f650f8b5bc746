package strew.store.clouds;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import strew.store.runtime.Host;

/// Lets a full link drain, for a small call that is too slow behind the transfers in the link's queue.
public final class TransferPause implements AutoCloseable {
    static final Duration LIMIT = Duration.ofMinutes(4);

    private final Host host;
    private final List<TransferGate> gates;
    private final List<TransferGate> held = new ArrayList<>();
    private final long began;

    TransferPause(Host host, TransferGate uploads, TransferGate downloads) {
        this.host = host;
        this.gates = List.of(uploads, downloads);
        this.began = host.nanoTime();
    }

    /// Holds back new uploads, and new downloads too once no upload is left. Tells whether to wait for any to end.
    public boolean draining() {
        for (TransferGate gate : gates) {
            if (!held.contains(gate)) {
                gate.hold();
                held.add(gate);
            }
            if (gate.busy()) {
                return !host.passed(began, LIMIT);
            }
        }
        return false;
    }

    @Override
    public void close() {
        held.forEach(TransferGate::release);
    }
}
