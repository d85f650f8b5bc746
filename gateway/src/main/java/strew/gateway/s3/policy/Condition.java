package strew.gateway.s3.policy;

import com.google.common.base.Splitter;
import com.google.common.net.InetAddresses;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import strew.gateway.http.IpRange;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.IsoTime;
import strew.gateway.s3.protocol.S3Request;

/// One operator, one key and its values.
final class Condition {
    private static final Pattern OPERATOR = Pattern.compile("(ForAllValues:|ForAnyValue:)?(\\w+?)(IfExists)?");
    private static final Pattern ORDERED =
            Pattern.compile("(Numeric|Date)(Equals|LessThan|LessThanEquals|GreaterThan|GreaterThanEquals)");
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,18}(\\.\\d{1,18})?");
    private static final Set<ConditionKey.Kind> IDENTITIES = Set.of(
            ConditionKey.Kind.SOURCE_IP,
            ConditionKey.Kind.USER_NAME,
            ConditionKey.Kind.USER_ID,
            ConditionKey.Kind.PRINCIPAL_ACCOUNT,
            ConditionKey.Kind.PRINCIPAL_ARN);

    /// One of the policy's values.
    ///
    /// @param narrow whether it matches only a few callers
    private record Value(BiPredicate<String, AccessRequest> test, boolean narrow) {}

    private final ConditionKey key;
    private final boolean asksIfAbsent;
    private final boolean negated;
    private final boolean forAll;
    private final boolean holdsIfAbsent;
    private final List<String> texts;
    private final List<Value> values;

    Condition(String operator, ConditionKey key, List<String> texts, boolean variables) {
        Matcher parts = OPERATOR.matcher(operator);
        if (!parts.matches()) {
            throw unknown(operator);
        }
        String base = parts.group(2).replaceFirst("^(String|Numeric|Date|Arn|(?=NotIpAddress))Not", "$1");
        this.key = key;
        this.asksIfAbsent = operator.equals("Null");
        this.negated = !base.equals(parts.group(2));
        this.forAll = parts.group(1) == null ? negated : parts.group(1).equals("ForAllValues:");
        this.holdsIfAbsent = forAll || parts.group(3) != null;
        this.texts = texts;
        this.values = texts.stream()
                .map(text -> value(asksIfAbsent ? "Bool" : base, operator, text, variables))
                .toList();
    }

    boolean holds(AccessRequest request) {
        List<String> actual = request.values().apply(key);
        if (asksIfAbsent) {
            actual = List.of(String.valueOf(actual.isEmpty()));
        }
        Predicate<String> passes = given ->
                negated != values.stream().anyMatch(value -> value.test().test(given, request));
        return actual.isEmpty()
                ? holdsIfAbsent
                : forAll ? actual.stream().allMatch(passes) : actual.stream().anyMatch(passes);
    }

    /// Whether it ties a statement to certain users or addresses.
    boolean namesCallers() {
        return IDENTITIES.contains(key.kind())
                && !negated
                && !holdsIfAbsent
                && values.stream().allMatch(Value::narrow);
    }

    boolean names(String tenant) {
        return (key.kind() == ConditionKey.Kind.PRINCIPAL_ACCOUNT && texts.contains(tenant))
                || (key.kind() == ConditionKey.Kind.PRINCIPAL_ARN
                        && texts.stream().anyMatch(arn -> arn.contains(":" + tenant + ":")));
    }

    private static Value value(String base, String operator, String text, boolean variables) {
        Matcher ordered = ORDERED.matcher(base);
        if (ordered.matches()) {
            return ordered(ordered.group(1).equals("Date"), ordered.group(2), text);
        }
        return switch (base) {
            case "StringEquals" -> textual(new Template(text, false, variables), false);
            case "StringEqualsIgnoreCase" -> textual(new Template(text, false, variables), true);
            case "StringLike", "ArnEquals", "ArnLike" -> textual(new Template(text, true, variables), false);
            case "IpAddress" -> range(text);
            case "Bool" -> {
                if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
                    throw PolicyReader.malformed(operator + " takes true or false, not " + text);
                }
                yield new Value((given, _) -> given.equalsIgnoreCase(text), false);
            }
            default -> throw unknown(operator);
        };
    }

    private static Value textual(Template template, boolean ignoreCase) {
        return new Value((given, request) -> template.matches(given, ignoreCase, request.values()), template.isFixed());
    }

    private static Value ordered(boolean date, String relation, String text) {
        BigDecimal bound = quantity(date, text);
        if (bound == null) {
            throw PolicyReader.malformed(text + " is not a " + (date ? "time" : "number"));
        }
        return new Value(
                (given, _) -> {
                    BigDecimal quantity = quantity(date, given);
                    int order = quantity == null ? 0 : quantity.compareTo(bound);
                    return quantity != null
                            && (order == 0
                                    ? relation.endsWith("Equals")
                                    : relation.startsWith(order < 0 ? "Less" : "Greater"));
                },
                false);
    }

    /// A time counts in seconds of the epoch, and may be given so.
    private static @Nullable BigDecimal quantity(boolean date, String text) {
        if (NUMBER.matcher(text).matches()) {
            return new BigDecimal(text);
        }
        Instant time = date ? IsoTime.parse(text) : null;
        return time == null ? null : BigDecimal.valueOf(time.toEpochMilli(), 3);
    }

    private static Value range(String text) {
        List<String> parts = Splitter.on('/').limit(2).splitToList(text);
        InetAddress network = address(parts.getFirst());
        int width = network == null ? 0 : 8 * network.getAddress().length;
        long bits = parts.size() == 1 ? width : S3Request.number(parts.getLast());
        if (network == null || bits < 0 || bits > width) {
            throw PolicyReader.malformed(text + " is not an address or a range such as 192.0.2.0/24");
        }
        var range = new IpRange(network, (int) bits);
        return new Value(
                (given, _) -> {
                    InetAddress client = address(given);
                    return client != null && range.contains(client);
                },
                bits >= width / 4);
    }

    private static @Nullable InetAddress address(String text) {
        String unscoped = text.replaceFirst("%.*", "");
        return InetAddresses.isInetAddress(unscoped) ? InetAddresses.forString(unscoped) : null;
    }

    private static S3Exception unknown(String operator) {
        return PolicyReader.malformed("strew does not know the condition operator " + operator);
    }
}
