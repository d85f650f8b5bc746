package strew.store.history;

import java.util.Arrays;
import java.util.List;
import strew.store.objects.BucketRecord;
import strew.store.objects.ObjectRecord;
import strew.store.objects.Roots;
import strew.store.recipe.Entry;

/// Tells whether two records stand for one object, although rekeys, moves and rewinds have rewritten them.
record Likeness(Roots roots) {
    /// Whether both come from one write.
    boolean sameVersion(BucketRecord bucket, ObjectRecord record, BucketRecord otherBucket, ObjectRecord other) {
        return record.version().sequence() == other.version().sequence()
                || (record.modified() == other.modified()
                        && record.version().marker() == other.version().marker()
                        && record.description()
                                .etag()
                                .equals(other.description().etag())
                        && record.joinedParts() == other.joinedParts()
                        && Arrays.equals(root(bucket, record), root(otherBucket, other)));
    }

    /// As [#sameVersion], with the same metadata. Locks do not count, since a rewind never weakens one.
    boolean same(BucketRecord bucket, ObjectRecord record, BucketRecord otherBucket, ObjectRecord other) {
        return record.description().attributes().equals(other.description().attributes())
                && record.description().tags().equals(other.description().tags())
                && sameVersion(bucket, record, otherBucket, other);
    }

    private byte[] root(BucketRecord bucket, ObjectRecord record) {
        Entry root = record.hasContent() ? roots.content(bucket, record).root() : null;
        return root == null ? new byte[0] : Entry.encodeNode(List.of(root));
    }
}
