package strew.store.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// The objects' tags that a bucket's policy tests, and which of their values give access.
final class TestedTags {
    private static final JsonMapper JSON = new JsonMapper();
    private static final Pattern TAG = Pattern.compile("s3:ExistingObjectTag/(.*)", Pattern.CASE_INSENSITIVE);
    private static final Pattern VARIABLE =
            Pattern.compile("\\$\\{s3:ExistingObjectTag/([^}]*)", Pattern.CASE_INSENSITIVE);
    private static final Pattern OPERATOR = Pattern.compile(
            "(?<set>For\\w+:)?String(?<not>Not)?(?<how>Equals|EqualsIgnoreCase|Like)(?<ifExists>IfExists)?");

    /// For each test of a tag, whether a value helps a request through. Null stands for no such tag.
    private final ListMultimap<String, Predicate<@Nullable String>> opens = ArrayListMultimap.create();

    /// The tags whose effect depends on more than their text.
    private final Set<String> unclear = new HashSet<>();

    TestedTags(@Nullable String policy) {
        if (policy == null) {
            return;
        }
        // As bytes, so that a byte order mark is passed over.
        JsonNode root = JSON.readTree(policy.getBytes(UTF_8));
        findVariables(root);
        for (JsonNode statement : several(root.path("Statement"))) {
            boolean allows = texts(statement.path("Effect")).contains("Allow");
            statement
                    .path("Condition")
                    .forEachEntry((operator, keys) ->
                            keys.forEachEntry((key, values) -> add(allows, operator, key, texts(values))));
        }
    }

    boolean isEmpty() {
        return opens.isEmpty() && unclear.isEmpty();
    }

    /// The past tags, but each tested one has a value that gives only what both its past and its present one do. If
    /// there is none such, it has the present one.
    SortedMap<String, String> limit(Map<String, String> past, Map<String, String> present) {
        SortedMap<String, String> tags = new TreeMap<>(past);
        opens.keySet().forEach(tag -> tags.compute(tag, (_, then) -> narrowest(tag, then, present.get(tag))));
        unclear.forEach(tag -> tags.compute(tag, (_, _) -> present.get(tag)));
        return tags;
    }

    private @Nullable String narrowest(String tag, @Nullable String then, @Nullable String now) {
        for (String value : Arrays.asList(now, then, null)) {
            if (opens.get(tag).stream().allMatch(test -> !test.test(value) || (test.test(then) && test.test(now)))) {
                return value;
            }
        }
        return now;
    }

    private void findVariables(JsonNode node) {
        if (node.isString()) {
            VARIABLE.matcher(node.asString()).results().forEach(found -> unclear.add(found.group(1)));
        }
        node.forEach(this::findVariables);
    }

    private void add(boolean allows, String operator, String key, List<String> values) {
        Matcher tag = TAG.matcher(key);
        if (!tag.matches()) {
            return;
        }
        Predicate<@Nullable String> holds = condition(operator, values);
        if (holds == null) {
            unclear.add(tag.group(1));
        } else {
            opens.put(tag.group(1), value -> holds.test(value) == allows);
        }
    }

    /// Null for one that does more than compare texts.
    private static @Nullable Predicate<@Nullable String> condition(String operator, List<String> values) {
        if (operator.equals("Null")) {
            return value -> values.stream().anyMatch(String.valueOf(value == null)::equalsIgnoreCase);
        }
        Matcher parts = OPERATOR.matcher(operator);
        if (!parts.matches() || values.stream().anyMatch(text -> text.contains("${"))) {
            return null;
        }
        boolean negated = parts.group("not") != null;
        boolean ifAbsent = parts.group("ifExists") != null
                || (parts.group("set") == null ? negated : parts.group("set").equals("ForAllValues:"));
        String how = parts.group("how");
        return value ->
                value == null ? ifAbsent : negated != values.stream().anyMatch(text -> matches(how, text, value));
    }

    private static boolean matches(String how, String text, String value) {
        return switch (how) {
            case "Like" -> like(text, value);
            case "EqualsIgnoreCase" -> text.equalsIgnoreCase(value);
            default -> text.equals(value);
        };
    }

    /// Each star takes the least that it can, and never more later, so no pattern makes this slow.
    private static boolean like(String pattern, String value) {
        List<String> pieces = Arrays.stream(pattern.split("\\*", -1))
                .map(piece -> Pattern.quote(piece).replace("?", "\\E.\\Q"))
                .toList();
        String middle = pieces.subList(1, Math.max(1, pieces.size() - 1)).stream()
                .map(piece -> "(?>.*?" + piece + ")")
                .collect(Collectors.joining());
        String end = pieces.size() == 1 ? "" : ".*" + pieces.getLast();
        return value.matches("(?s)" + pieces.getFirst() + middle + end);
    }

    private static List<JsonNode> several(JsonNode node) {
        return node.isArray() ? node.valueStream().toList() : List.of(node);
    }

    private static List<String> texts(JsonNode node) {
        return several(node).stream().map(each -> each.asString("")).toList();
    }
}
