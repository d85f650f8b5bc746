package strew.store.chunk;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import strew.cloud.Throughput;
import strew.store.runtime.Host;

/// Lets one pool's large packs go up in turn, no more at once than its link carries in 20 seconds.
///
/// Packs that all share a slow link all end late, and leave little of it to small writes and the journal. A stage joins
/// the queue while it is still being filled, so that its writer can leave the rest of the body with the client. On a
/// fast link nobody waits, once the first pack has shown that it is fast.
final class UploadQueue {
    private static final int LINK_SECONDS = 20;
    private static final int PACKS_AT_FIRST = 2;
    /// How long room is kept for a stage to fill, so that a slow client leaves the link idle no longer.
    private static final Duration FILL_TIME = Duration.ofSeconds(1);
    /// A client's socket takes more only when a third of its buffer, up to 1.4 MB, has gone, and botocore waits 60 s
    /// for that. So a writer goes on with a batch of 1 MiB this often.
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(20);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);

    private final Host host;
    private final int fullLength;
    private final Throughput link;
    private final Set<Turn> waiting = new LinkedHashSet<>();

    /// @param fullLength that of a full pack's blob. All lengths here are of one blob
    UploadQueue(Host host, int fullLength) {
        this.host = host;
        this.fullLength = fullLength;
        this.link = new Throughput(host::nanoTime, (double) PACKS_AT_FIRST * fullLength / LINK_SECONDS);
    }

    synchronized Turn join() {
        Turn turn = new Turn();
        waiting.add(turn);
        advance();
        return turn;
    }

    /// Admits waiting stages in order, while the link has capacity.
    private synchronized void advance() {
        long room = (long) Math.ceil(link.bytesPerSecond() * LINK_SECONDS) - link.bytesUnderWay();
        for (var turns = waiting.iterator(); room > 0 && turns.hasNext(); ) {
            Turn turn = turns.next();
            if (turn.length > 0) {
                turns.remove();
                turn.start();
                room -= turn.length;
            } else {
                turn.invite();
                room -= host.passed(turn.invitedAt, FILL_TIME) ? 0 : fullLength;
            }
        }
    }

    /// Whatever made one pack fail usually fails the next too, so the waiting packs must not time out one after
    /// another.
    private synchronized void startAllFilled() {
        waiting.stream().filter(turn -> turn.length > 0).toList().forEach(Turn::startNow);
    }

    private void await(CompletableFuture<Void> event, Duration limit) {
        long began = host.nanoTime();
        while (!event.isDone() && !host.passed(began, limit)) {
            advance();
            host.await(event, FILL_TIME);
        }
    }

    /// One stage's place in the queue.
    final class Turn implements AutoCloseable {
        private final CompletableFuture<Void> invited = new CompletableFuture<>();
        private final CompletableFuture<Void> started = new CompletableFuture<>();
        private long invitedAt;
        /// Zero while the stage is being filled.
        private int length;
        private Throughput.@Nullable Transfer transfer;

        private Turn() {}

        /// Holds the stage's writer back while the link has other work.
        void pause() {
            await(invited, LONGEST_PAUSE);
        }

        /// Runs the upload when its turn has come.
        void upload(int blobLength, Runnable upload) {
            synchronized (UploadQueue.this) {
                length = blobLength;
            }
            await(started, LONGEST_WAIT);
            Throughput.Transfer running = startNow();
            boolean succeeded = false;
            try {
                upload.run();
                succeeded = true;
            } finally {
                running.end(succeeded);
                if (!succeeded) {
                    startAllFilled();
                }
            }
        }

        private void invite() {
            if (!invited.isDone()) {
                invitedAt = host.nanoTime();
                invited.complete(null);
            }
        }

        private Throughput.Transfer startNow() {
            synchronized (UploadQueue.this) {
                waiting.remove(this);
                return start();
            }
        }

        private Throughput.Transfer start() {
            if (transfer == null) {
                transfer = link.begin(length);
                invite();
                started.complete(null);
            }
            return transfer;
        }

        @Override
        public void close() {
            synchronized (UploadQueue.this) {
                waiting.remove(this);
                invite();
                advance();
            }
        }
    }
}
