package strew.store.catalog.postgres;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.catalog.Format;
import strew.store.catalog.Records;

/// How many transactions a table has had, and the last of each recent writer, the newest first.
///
/// The count alone would not show a loss, since others' transactions soon make it up. But only a writer raises its own
/// entry, and it stops once it has lost a transaction.
///
/// @param format the table's [Format], which every statement checks
record TransactionHistory(int format, long count, List<Last> writers) {
    static final TransactionHistory EMPTY = new TransactionHistory(Format.CURRENT, 0, List.of());

    private static final int ENTRY_BYTES = 2 * Long.BYTES;

    // Whoever has been away for longer takes that for a loss, and only joins again.
    private static final int MOST_WRITERS = 1024;
    private static final long REMEMBERED_TRANSACTIONS = 100_000;

    record Last(long writer, long number) {}

    /// After one more transaction.
    TransactionHistory then(long writer) {
        Stream<Last> others = writers.stream()
                .filter(last -> last.writer() != writer && count - last.number() < REMEMBERED_TRANSACTIONS);
        return new TransactionHistory(
                format,
                count + 1,
                Stream.concat(Stream.of(new Last(writer, count + 1)), others)
                        .limit(MOST_WRITERS)
                        .toList());
    }

    TransactionHistory raised() {
        return new TransactionHistory(Format.CURRENT, count, writers);
    }

    /// Whether it has the last transaction of an earlier one, and so all of them.
    boolean includes(TransactionHistory earlier) {
        if (earlier.writers.isEmpty()) {
            return true;
        }
        long writer = earlier.writers.getFirst().writer();
        return writers.stream().anyMatch(last -> last.writer() == writer && last.number() >= earlier.count);
    }

    byte[] encode() {
        ByteBuffer bytes = ByteBuffer.allocate(1 + Long.BYTES + writers.size() * ENTRY_BYTES);
        bytes.put((byte) format).putLong(count);
        writers.forEach(last -> bytes.putLong(last.writer()).putLong(last.number()));
        return bytes.array();
    }

    static TransactionHistory decode(byte @Nullable [] value) {
        if (value != null && value.length > 0) {
            Records.checkVersion(value[0], Format.CURRENT, "The catalog's table");
        }
        if (value == null || value.length % ENTRY_BYTES != 1 + Long.BYTES) {
            throw StoreException.refused("The catalog's table is not whole: drop it, and run `strew recover`.");
        }
        ByteBuffer bytes = ByteBuffer.wrap(value).position(1);
        long count = bytes.getLong();
        List<Last> writers = new ArrayList<>();
        while (bytes.hasRemaining()) {
            writers.add(new Last(bytes.getLong(), bytes.getLong()));
        }
        return new TransactionHistory(value[0], count, writers);
    }
}
