package strew.store;

import com.google.common.collect.ImmutableSortedMap;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/// The caller's metadata for an object or a part. The store keeps the ETag and the attributes without interpreting
/// them.
///
/// @param legalHold keeps the version for as long as it is on, whatever the retention; null if it was never set
public record Description(
        String etag,
        SortedMap<String, String> attributes,
        SortedMap<String, String> tags,
        @Nullable Retention retention,
        @Nullable Boolean legalHold) {
    /// The attribute whose distinct values the store indexes for each bucket. It does not read them.
    public static final String ACL = "acl";

    /// The one attribute that the store reads: the name of the user who wrote the version, or nothing for no user.
    public static final String WRITER = "writer";

    public Description {
        attributes = ImmutableSortedMap.copyOf(attributes);
        tags = ImmutableSortedMap.copyOf(tags);
    }

    public Description(String etag, SortedMap<String, String> attributes) {
        this(etag, attributes, ImmutableSortedMap.of(), null, null);
    }

    public Description withAttributes(SortedMap<String, String> others) {
        return new Description(etag, others, tags, retention, legalHold);
    }

    public Description withTags(SortedMap<String, String> others) {
        return new Description(etag, attributes, others, retention, legalHold);
    }

    public Description withRetention(@Nullable Retention other) {
        return new Description(etag, attributes, tags, other, legalHold);
    }

    public Description withLegalHold(boolean on) {
        return new Description(etag, attributes, tags, retention, on);
    }

    public boolean held() {
        return Boolean.TRUE.equals(legalHold);
    }
}
