package strew.store.clouds;

import java.util.concurrent.CompletableFuture;
import strew.cloud.CloudException;
import strew.store.runtime.Host;

/// Counts the transfers in one direction, to or from all clouds, and can hold new ones back.
final class TransferGate {
    interface Transfer<T> {
        T run() throws CloudException;
    }

    private final Host host;
    private CompletableFuture<Boolean> open = CompletableFuture.completedFuture(true);
    private int holders;
    private int underWay;

    TransferGate(Host host) {
        this.host = host;
    }

    <T> T pass(Transfer<T> transfer) throws CloudException {
        host.await(opening(), TransferPause.LIMIT);
        count(1);
        try {
            return transfer.run();
        } finally {
            count(-1);
        }
    }

    synchronized void hold() {
        if (holders++ == 0) {
            open = new CompletableFuture<>();
        }
    }

    synchronized void release() {
        if (--holders == 0) {
            open.complete(true);
        }
    }

    synchronized boolean busy() {
        return underWay > 0;
    }

    private synchronized CompletableFuture<Boolean> opening() {
        return open;
    }

    private synchronized void count(int change) {
        underWay += change;
    }
}
