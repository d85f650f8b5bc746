package strew.store.catalog;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Changes to apply together, and what must still be true for that. A null value means absent.
public final class Batch {
    private final Map<Key, byte @Nullable []> expected = new LinkedHashMap<>();
    private final Map<Key, Integer> expectedCounts = new LinkedHashMap<>();
    private final Map<Key, byte @Nullable []> writes = new LinkedHashMap<>();
    private final Map<Key, Long> additions = new LinkedHashMap<>();
    private final Map<Key, Extension> extensions = new LinkedHashMap<>();
    private @Nullable Appended appended;
    private boolean raisesFormat;
    private boolean compressible;

    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    private record Extension(byte[] header, byte[] more) {}

    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    private record Appended(Key counter, Key prefix, byte[] value) {}

    public Batch write(Key key, byte @Nullable [] value) {
        writes.put(key, value);
        return this;
    }

    /// Adds to a tally. Additions never conflict, and a tally of zero is absent.
    public Batch add(Key key, long amount) {
        additions.merge(key, amount, Long::sum);
        return this;
    }

    /// Adds bytes to the end of a value, which begins as `header` if it is absent. Like additions these never conflict,
    /// are not journalled, and are not seen by the transaction that makes them.
    public Batch extend(Key key, byte[] header, byte[] more) {
        extensions.merge(
                key,
                new Extension(header, more),
                (earlier, _) -> new Extension(header, Bytes.concat(earlier.more(), more)));
        return this;
    }

    /// Raises a counter, and writes a row under the number that this gives. So the rows are in the batches' order.
    public Batch append(Key counter, Key prefix, byte[] value) {
        appended = new Appended(counter, prefix, value);
        return add(counter, 1);
    }

    /// Has a catalog that keeps a [Format] version of its own raise it with this batch.
    public void raiseFormat() {
        raisesFormat = true;
    }

    public boolean raisesFormat() {
        return raisesFormat;
    }

    /// Lets the journal show how well these changes compress. Never for a change that a client can ask for, who could
    /// then test guesses at the rest of it.
    public void allowCompression() {
        compressible = true;
    }

    public boolean compressible() {
        return compressible;
    }

    public long added(Key key) {
        return additions.getOrDefault(key, 0L);
    }

    public Batch expect(Key key, byte @Nullable [] value) {
        expected.put(key, value);
        return this;
    }

    public Batch expectCount(Key prefix, int rows) {
        expectedCounts.put(prefix, rows);
        return this;
    }

    public Map<Key, byte @Nullable []> expected() {
        return Collections.unmodifiableMap(expected);
    }

    public Map<Key, byte @Nullable []> writes() {
        return Collections.unmodifiableMap(writes);
    }

    /// How many rows it writes, other than tallies.
    public int size() {
        return writes.size() + extensions.size();
    }

    /// The keys that [#resolve] gets.
    public Set<Key> reads() {
        return Sets.union(expected.keySet(), Sets.union(additions.keySet(), extensions.keySet()));
    }

    /// Whether [#resolve] also scans.
    public boolean countsRows() {
        return !expectedCounts.isEmpty();
    }

    /// What to write given the latest state, or null if a condition fails. The caller keeps other writers out.
    public @Nullable Map<Key, byte @Nullable []> resolve(View latest) {
        for (var condition : expected.entrySet()) {
            if (!Arrays.equals(latest.get(condition.getKey()), condition.getValue())) {
                return null;
            }
        }
        for (var count : expectedCounts.entrySet()) {
            Key prefix = count.getKey();
            if (latest.scan(prefix, prefix.end(), count.getValue() + 1).size() != count.getValue()) {
                return null;
            }
        }
        Map<Key, byte @Nullable []> resolved = new LinkedHashMap<>(writes);
        extensions.forEach((key, extension) -> resolved.put(
                key, Bytes.concat(requireNonNullElse(latest.get(key), extension.header()), extension.more())));
        additions.forEach((key, amount) -> {
            long sum = latest.tally(key) + amount;
            resolved.put(key, sum == 0 ? null : Longs.toByteArray(sum));
            if (appended != null && key.equals(appended.counter())) {
                resolved.put(appended.prefix().withLong(sum), appended.value());
            }
        });
        return resolved;
    }
}
