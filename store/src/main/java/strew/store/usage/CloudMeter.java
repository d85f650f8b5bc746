package strew.store.usage;

import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;

/// Counts one cloud's calls, across replacements and reconnections.
public final class CloudMeter {
    private final LongAdder puts = new LongAdder();
    private final LongAdder gets = new LongAdder();
    private final LongAdder lists = new LongAdder();
    private final LongAdder deletes = new LongAdder();
    private final LongAdder failures = new LongAdder();
    private final LongAdder bytesUp = new LongAdder();
    private final LongAdder bytesDown = new LongAdder();

    public Cloud around(Cloud cloud) {
        return new Metered(cloud);
    }

    public Traffic traffic() {
        return new Traffic(
                puts.sum(), gets.sum(), lists.sum(), deletes.sum(), failures.sum(), bytesUp.sum(), bytesDown.sum());
    }

    private interface Call<T extends @Nullable Object> {
        T run() throws CloudException;
    }

    private <T extends @Nullable Object> T count(LongAdder kind, Call<T> call) throws CloudException {
        kind.increment();
        try {
            return call.run();
        } catch (CloudException e) {
            if (e.kind() != CloudException.Kind.NOT_FOUND && e.kind() != CloudException.Kind.CANCELLED) {
                failures.increment();
            }
            throw e;
        }
    }

    private byte[] download(Call<byte[]> call) throws CloudException {
        byte[] bytes = count(gets, call);
        bytesDown.add(bytes.length);
        return bytes;
    }

    private final class Metered implements Cloud {
        private final Cloud inner;

        Metered(Cloud inner) {
            this.inner = inner;
        }

        @Override
        public @Nullable String put(String name, BlobContent content) throws CloudException {
            String checksum = CloudMeter.this.<@Nullable String>count(puts, () -> inner.put(name, content));
            bytesUp.add(content.length());
            return checksum;
        }

        @Override
        public byte[] get(String name, long offset, int length) throws CloudException {
            return download(() -> inner.get(name, offset, length));
        }

        @Override
        public byte[] getWhole(String name, int maxLength) throws CloudException {
            return download(() -> inner.getWhole(name, maxLength));
        }

        @Override
        public BlobPage list(String prefix, @Nullable String token) throws CloudException {
            return count(lists, () -> inner.list(prefix, token));
        }

        @Override
        public void delete(String name) throws CloudException {
            count(deletes, () -> {
                inner.delete(name);
                return name;
            });
        }

        @Override
        public Cloud urgent() {
            return new Metered(inner.urgent());
        }

        @Override
        public void close() {
            inner.close();
        }
    }
}
