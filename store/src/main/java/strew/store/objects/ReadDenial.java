package strew.store.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.Buckets;
import strew.store.StoreException;
import strew.store.catalog.Lookup;
import strew.store.catalog.View;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Keeps publishing apart from a bucket policy that denies reading. A kit asks no gateway, so it would pass the Deny.
///
/// This is all that the store reads of a policy. The gateway has checked its form.
public final class ReadDenial {
    private static final JsonMapper JSON = new JsonMapper();

    /// The actions whose answers a publication holds.
    private static final List<String> READING = List.of(
            "s3:listbucket",
            "s3:getobject",
            "s3:getobjectattributes",
            "s3:getobjecttagging",
            "s3:getobjectacl",
            "s3:getobjectretention",
            "s3:getobjectlegalhold");

    private ReadDenial() {}

    /// Whether the bucket's policy denies some reading to anyone.
    public static boolean appliesTo(Lookup catalog, BucketRecord bucket) {
        return isIn(CatalogBuckets.text(catalog, bucket.settings().with(Buckets.ACCESS)));
    }

    /// Refuses to publish such a bucket.
    public static void requireNone(Lookup catalog, BucketRecord bucket) {
        if (appliesTo(catalog, bucket)) {
            throw StoreException.refused(
                    "The bucket policy of %s has a Deny that covers reading, which kits would pass."
                            + " Take it out, and limit the readers with `strew policy set`.",
                    bucket.name());
        }
    }

    /// Names the buckets that format 1 let be published with such a policy. They are kept off the clouds.
    public static List<String> warnings(View catalog) {
        return Streams.stream(BucketRecord.all(catalog))
                .filter(bucket -> bucket.published() && appliesTo(catalog, bucket))
                .map(bucket -> ("Kits cannot restore bucket %s, since its bucket policy has a Deny that covers reading."
                                + " Take that out, or run `strew bucket unpublish`.")
                        .formatted(bucket.name()))
                .toList();
    }

    /// Refuses to give a published bucket such a policy.
    static void checkChange(BucketRecord bucket, @Nullable String before, @Nullable String after) {
        if (bucket.published() && isIn(after) && !isIn(before)) {
            throw new StoreException(
                    StoreException.Reason.WRONG_STATE,
                    "The bucket is published, and restore kits would pass a Deny that covers reading."
                            + " An administrator can limit its readers with `strew policy set`, or unpublish it.");
        }
    }

    private static boolean isIn(@Nullable String access) {
        JsonNode policy = access == null ? null : JSON.readTree(access).get("policy");
        return policy != null
                && policy.isString()
                // As bytes, so that a byte order mark is passed over.
                && each(JSON.readTree(policy.asString().getBytes(UTF_8)).path("Statement"))
                        .anyMatch(ReadDenial::deniesReading);
    }

    private static boolean deniesReading(JsonNode statement) {
        boolean negated = statement.has("NotAction");
        List<String> actions = texts(statement.path(negated ? "NotAction" : "Action"));
        return texts(statement.path("Effect")).contains("deny")
                && READING.stream()
                        .anyMatch(read -> negated != actions.stream().anyMatch(action -> matches(action, read)))
                && !isOnlyOfPlainHttp(statement);
    }

    /// What a kit fetches is encrypted.
    private static boolean isOnlyOfPlainHttp(JsonNode statement) {
        return statement.path("Condition").path("Bool").properties().stream()
                .anyMatch(key -> Ascii.equalsIgnoreCase(key.getKey(), "aws:SecureTransport")
                        && texts(key.getValue()).stream().allMatch("false"::equals));
    }

    /// Bit i of `ends` says that the pattern so far matches the first i characters. A regular expression could take
    /// exponential time over a user's wildcards.
    private static boolean matches(String pattern, String action) {
        long ends = 1;
        for (int at = 0; at < pattern.length() && ends != 0; at++) {
            char wanted = pattern.charAt(at);
            long next = wanted == '*' ? -Long.lowestOneBit(ends) : 0;
            for (int i = 0; i < action.length(); i++) {
                if (wanted == '?' || wanted == action.charAt(i)) {
                    next |= (ends & (1L << i)) << 1;
                }
            }
            ends = next;
        }
        return (ends & (1L << action.length())) != 0;
    }

    /// In lower case, as the gateway compares them.
    private static List<String> texts(JsonNode node) {
        return each(node)
                .map(text -> text.asString()
                        .codePoints()
                        .map(Character::toLowerCase)
                        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                        .toString())
                .toList();
    }

    private static Stream<JsonNode> each(JsonNode oneOrMany) {
        return oneOrMany.isArray() ? oneOrMany.valueStream() : Stream.of(oneOrMany);
    }
}
