package strew.store.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.List;
import strew.store.Description;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;

/// The distinct ACLs of a bucket's versions, so that telling who reaches a bucket does not read all its objects.
///
/// Each has a row with its text, and a tally of its versions, since texts can be too long for a key.
public final class AclIndex {
    private static final Key ALL = Table.TALLY.key().with("a");
    private static final Key COUNTED = Table.TALLY.key().with("A");
    private static final byte[] ATTRIBUTE = Description.ACL.getBytes(UTF_8);

    private AclIndex() {}

    /// The first `max`, in no useful order.
    static List<String> of(View catalog, BucketRecord bucket, int max) {
        List<String> texts = new ArrayList<>();
        for (Row row : Iterables.limit(catalog.rows(tallies(bucket)), max)) {
            byte[] text = catalog.get(texts(bucket).with(row.key().textAfter(tallies(bucket))));
            if (text != null) {
                texts.add(new String(text, UTF_8));
            }
        }
        return texts;
    }

    /// Counts a version in (`sign` 1) or out (-1).
    static void count(Transaction transaction, BucketRecord bucket, ObjectRecord record, int sign) {
        String text = record.description().attributes().get(Description.ACL);
        if (text == null) {
            return;
        }
        String name = nameOf(text);
        Key tally = tallies(bucket).with(name);
        transaction.add(tally, sign);
        long added = transaction.batch().added(tally);
        if (sign > 0) {
            transaction.write(texts(bucket).with(name), text.getBytes(UTF_8));
        } else if (transaction.peekTally(tally) + added == 0 && transaction.tally(tally) + added == 0) {
            // Only the last removal depends on the tally, so the others never conflict.
            transaction.delete(texts(bucket).with(name));
        }
    }

    /// For a bucket that is empty. Two last removals at once both leave the text.
    static void forget(Transaction transaction, BucketRecord bucket) {
        transaction.rows(texts(bucket)).forEach(row -> transaction.delete(row.key()));
    }

    /// Indexes a catalog that was upgraded. It only adds, so other gateways may go on.
    public static void complete(Catalog catalog) {
        Backfill.once(catalog, COUNTED, (state, bucket, batch) -> {
            state.rows(tallies(bucket)).forEach(row -> batch.add(row.key(), -Longs.fromByteArray(row.value())));
            for (Row row : Iterables.concat(state.rows(bucket.objects()), state.rows(bucket.older()))) {
                // Decoding takes far longer than this search.
                String text = Bytes.indexOf(row.value(), ATTRIBUTE) < 0
                        ? null
                        : row.as(ObjectRecord.class).description().attributes().get(Description.ACL);
                if (text != null) {
                    String name = nameOf(text);
                    batch.add(tallies(bucket).with(name), 1).write(texts(bucket).with(name), text.getBytes(UTF_8));
                }
            }
        });
    }

    private static String nameOf(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString();
    }

    private static Key tallies(BucketRecord bucket) {
        return ALL.withLong(bucket.id()).with("n");
    }

    private static Key texts(BucketRecord bucket) {
        return ALL.withLong(bucket.id()).with("t");
    }
}
