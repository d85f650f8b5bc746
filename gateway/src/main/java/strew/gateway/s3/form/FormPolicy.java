package strew.gateway.s3.form;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.IsoTime;
import strew.gateway.s3.protocol.S3Limits;
import strew.gateway.s3.protocol.S3Request;
import strew.gateway.s3.protocol.StrictJson;
import tools.jackson.databind.JsonNode;

/// Checks a form against the policy that was signed for it.
public final class FormPolicy {
    /// The fields that a policy need not cover. A checksum can only make an upload fail.
    private static final Pattern EXEMPT =
            Pattern.compile("policy|signature|awsaccesskeyid|x-amz-signature|x-amz-checksum-.*|x-ignore-.*");

    /// How large the file may be.
    public record Sizes(long least, long most) {
        public static final Sizes ANY = new Sizes(0, S3Limits.BODY_BYTES);
    }

    private record Rule(String field, String value, boolean whole) {
        boolean admits(String given) {
            if (whole) {
                return given.equals(value);
            }
            // A browser goes by the last of several types.
            return field.equals("content-type")
                    ? Splitter.on(',').trimResults().splitToStream(given).allMatch(type -> type.startsWith(value))
                    : given.startsWith(value);
        }
    }

    private final List<Rule> rules = new ArrayList<>();
    private Sizes sizes = Sizes.ANY;

    private FormPolicy() {}

    /// Fails unless the policy is in force, every condition holds, and every field has one.
    ///
    /// @param fields by name in lower case, the bucket among them
    public static Sizes check(String base64, Map<String, String> fields, Instant now) {
        JsonNode document = StrictJson.read(decode(base64), FormPolicy::invalid);
        JsonNode expiration = document.path("expiration");
        Instant expiry = expiration.isString() ? IsoTime.parse(expiration.asString()) : null;
        if (expiry == null || !document.path("conditions").isArray()) {
            throw invalid("it needs conditions, and an expiration such as 2030-01-31T23:59:59Z");
        }
        var policy = new FormPolicy();
        document.get("conditions").forEach(policy::add);
        if (now.isAfter(expiry)) {
            throw S3Error.ACCESS_DENIED.because("The form's policy expired at " + expiry + ".");
        }
        var uncovered = new TreeSet<>(fields.keySet());
        uncovered.removeIf(EXEMPT.asMatchPredicate());
        for (Rule rule : policy.rules) {
            if (!rule.admits(fields.getOrDefault(rule.field(), ""))) {
                throw S3Error.ACCESS_DENIED.because(
                        "The field " + rule.field() + " is not as the form's policy requires.");
            }
            uncovered.remove(rule.field());
        }
        if (!uncovered.isEmpty()) {
            throw S3Error.ACCESS_DENIED.because("The form's policy has no condition on " + uncovered.first() + ".");
        }
        return policy.sizes;
    }

    private void add(JsonNode condition) {
        if (condition.isObject() && condition.size() == 1) {
            condition.forEachEntry((name, value) -> rules.add(new Rule(Ascii.toLowerCase(name), text(value), true)));
            return;
        }
        if (!condition.isArray() || condition.size() != 3) {
            throw invalid("a condition is an object of one field, or a list of three values");
        }
        String operator = Ascii.toLowerCase(text(condition.get(0)));
        String first = text(condition.get(1));
        String second = text(condition.get(2));
        if (operator.equals("content-length-range") && S3Request.number(first) >= 0 && S3Request.number(second) >= 0) {
            sizes = new Sizes(
                    Math.max(sizes.least(), S3Request.number(first)), Math.min(sizes.most(), S3Request.number(second)));
        } else if ((operator.equals("eq") || operator.equals("starts-with")) && first.startsWith("$")) {
            rules.add(new Rule(Ascii.toLowerCase(first.substring(1)), second, operator.equals("eq")));
        } else {
            throw invalid("a condition is eq or starts-with on a $field, or content-length-range on two sizes");
        }
    }

    private static String text(JsonNode value) {
        if (!value.isValueNode() || value.isNull()) {
            throw invalid("a condition's values are texts or numbers");
        }
        return value.asString();
    }

    private static String decode(String base64) {
        try {
            return new String(Base64.getMimeDecoder().decode(base64), UTF_8);
        } catch (IllegalArgumentException _) {
            throw invalid("it is not base64");
        }
    }

    private static S3Exception invalid(String why) {
        return S3Error.INVALID_POLICY_DOCUMENT.because("The form's policy cannot be used: " + why + ".");
    }
}
