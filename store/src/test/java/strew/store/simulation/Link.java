package strew.store.simulation;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import strew.cloud.BlobContent;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudVersions;
import strew.cloud.ProviderTime;
import strew.store.StoreException;
import strew.store.pack.PackId;

/// The network between the gateways and the clouds. While it is slow, calls take turns in one queue each way.
final class Link {
    /// The simulation's packs are tiny, so each of their bytes stands for this many.
    static final int PACK_SCALE = 256;

    private static final int HEADER_BYTES = 500;

    /// One direction.
    static final class Queue {
        long carried;
        /// Carried for calls that were then cancelled.
        long wasted;
        /// The longest that a turn has had to wait.
        Duration longestWait = Duration.ZERO;

        private long busyUntil;
    }

    Queue up = new Queue();
    Queue down = new Queue();

    private Set<Provider> slow = Set.of();
    private Provider hindered;
    private long bytesPerSecond;
    private int turnBytes;

    /// @param turnBytes what each call may have in the queue
    void slowDown(Set<Provider> providers, int megabits, int turnBytes) {
        this.slow = providers;
        this.bytesPerSecond = megabits * 1_000_000L / Byte.SIZE;
        this.turnBytes = turnBytes;
        up = new Queue();
        down = new Queue();
    }

    /// Gives one cloud's calls half the share of the others, as TCP does to a distant server.
    void hinder(Provider provider) {
        hindered = provider;
    }

    void calm() {
        slow = Set.of();
    }

    Cloud to(Provider provider, World.Machine caller) {
        return new Connection(provider, caller, provider.seenFrom(caller), new long[1]);
    }

    private final class Connection implements Cloud {
        private final Provider provider;
        private final World.Machine caller;
        private final Cloud inner;
        private final long[] moved;

        Connection(Provider provider, World.Machine caller, Cloud inner, long[] moved) {
            this.provider = provider;
            this.caller = caller;
            this.inner = inner;
            this.moved = moved;
        }

        @Override
        public String put(String name, BlobContent content) throws CloudException {
            carry(up, name, content.length());
            String checksum = inner.put(name, content);
            carry(down, name, 0);
            return checksum;
        }

        @Override
        public byte[] get(String name, long offset, int length) throws CloudException {
            carry(up, name, 0);
            return receive(name, inner.get(name, offset, length));
        }

        @Override
        public byte[] getWhole(String name, int maxLength) throws CloudException {
            carry(up, name, 0);
            return receive(name, inner.getWhole(name, maxLength));
        }

        @Override
        public BlobPage list(String prefix, String token) throws CloudException {
            return listAfter(prefix, null, token);
        }

        @Override
        public BlobPage listAfter(String prefix, String after, String token) throws CloudException {
            carry(up, prefix, 0);
            BlobPage page = inner.listAfter(prefix, after, token);
            carry(down, prefix, 0);
            return page;
        }

        @Override
        public void delete(String name) throws CloudException {
            carry(up, name, 0);
            inner.delete(name);
            carry(down, name, 0);
        }

        /// These calls are never slow.
        @Override
        public CloudVersions versions() {
            return inner.versions();
        }

        @Override
        public Optional<ProviderTime> providerTime() {
            return inner.providerTime();
        }

        @Override
        public Cloud urgent() {
            return new Connection(provider, caller, inner.urgent(), moved);
        }

        @Override
        public long bytesMoved() {
            return moved[0];
        }

        @Override
        public void close() {}

        private byte[] receive(String name, byte[] bytes) throws CloudException {
            carry(down, name, bytes.length);
            return bytes;
        }

        private void carry(Queue queue, String name, long length) throws CloudException {
            long total = HEADER_BYTES + length * (name.startsWith(PackId.PREFIX) ? PACK_SCALE : 1);
            long done = 0;
            try {
                while (done < total && slow.contains(provider) && !provider.frozen && !provider.down) {
                    long turn = Math.min(provider.equals(hindered) ? turnBytes / 2 : turnBytes, total - done);
                    long now = caller.nanoTime();
                    queue.busyUntil = Math.max(queue.busyUntil, now) + turn * 1_000_000_000 / bytesPerSecond;
                    Duration wait = Duration.ofNanos(queue.busyUntil - now);
                    queue.longestWait = Comparators.max(queue.longestWait, wait);
                    queue.carried += turn;
                    done += turn;
                    caller.sleep(wait);
                    moved[0] += turn;
                }
            } catch (StoreException _) {
                queue.wasted += done;
                throw new CloudException(CloudException.Kind.CANCELLED, "Cancelled.");
            }
        }
    }
}
