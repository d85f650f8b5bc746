package strew.gateway.s3.policy;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.StrictJson;
import strew.keyservice.formula.Formula;
import tools.jackson.databind.JsonNode;

/// Reads a policy's JSON. It refuses whatever it does not know, since a misspelt Deny would protect nothing.
final class PolicyReader {
    private static final String RESOURCE = "arn:aws:s3:::";
    private static final Pattern PRINCIPAL = Pattern.compile("(?s)arn:aws:iam::(.*?):(?:root|user/(.+))");
    /// Parts of the names of S3's actions that no request to strew asks for. Policies written for S3 list them.
    private static final Pattern OTHER_ACTIONS = Pattern.compile(
            "(?i)Replicat|Website|Logging|Notification|Accelerate|Analytics|Inventory|Metrics|Tiering|RequestPayment"
                    + "|Torrent|RestoreObject|OwnerOverride|CreateBucket|ListAllMyBuckets");

    private final String bucket;
    private final Set<String> actions;
    private boolean variables;

    PolicyReader(String bucket, Set<String> actions) {
        this.bucket = bucket;
        this.actions = actions;
    }

    List<Statement> read(String json) {
        JsonNode policy = StrictJson.read(json, PolicyReader::malformed);
        only(policy, "a policy", "Version", "Id", "Statement");
        List<String> version = policy.has("Version") ? texts(policy.get("Version"), "Version") : List.of("2008-10-17");
        variables = version.equals(List.of("2012-10-17"));
        if (!variables && !version.equals(List.of("2008-10-17"))) {
            throw malformed("Version must be 2012-10-17");
        }
        return several(policy.path("Statement"), "Statement").stream()
                .map(this::statement)
                .toList();
    }

    private Statement statement(JsonNode statement) {
        only(
                statement,
                "a statement",
                "Sid",
                "Effect",
                "Principal",
                "NotPrincipal",
                "Action",
                "NotAction",
                "Resource",
                "NotResource",
                "Condition");
        List<String> effect = texts(statement.path("Effect"), "Effect");
        boolean allows = effect.equals(List.of("Allow"));
        if (!allows && !effect.equals(List.of("Deny"))) {
            throw malformed("Effect must be Allow or Deny");
        }
        if (allows && statement.has("NotPrincipal")) {
            throw malformed("NotPrincipal goes only with Deny");
        }
        return new Statement(
                allows,
                clause(statement, "Principal", PolicyReader::principals),
                clause(
                        statement,
                        "Action",
                        node -> texts(node, "Action").stream().map(this::action).toList()),
                clause(
                        statement,
                        "Resource",
                        node -> texts(node, "Resource").stream()
                                .map(this::resource)
                                .toList()),
                statement.has("Condition") ? conditions(statement.get("Condition")) : List.of());
    }

    private static <T> Statement.Clause<T> clause(JsonNode statement, String name, Function<JsonNode, List<T>> read) {
        boolean negated = statement.has("Not" + name);
        if (negated == statement.has(name)) {
            throw malformed("a statement needs either " + name + " or Not" + name);
        }
        return new Statement.Clause<>(read.apply(statement.get(negated ? "Not" + name : name)), negated);
    }

    private static List<Statement.Principal> principals(JsonNode node) {
        if (node.isString() && node.asString().equals("*")) {
            return List.of(Statement.Principal.ANYONE);
        }
        only(node, "a Principal other than \"*\"", "AWS", "CanonicalUser");
        if (node.isEmpty()) {
            throw malformed("a Principal is empty");
        }
        return node.valueStream()
                .flatMap(names -> texts(names, "Principal").stream())
                .map(PolicyReader::principal)
                .toList();
    }

    private static Statement.Principal principal(String given) {
        if (given.equals("*")) {
            return Statement.Principal.ANYONE;
        }
        String text = Formula.normalise(given);
        Matcher arn = PRINCIPAL.matcher(text);
        Statement.Principal principal = arn.matches()
                ? new Statement.Principal(Strings.emptyToNull(arn.group(1)), arn.group(2))
                : new Statement.Principal(null, text);
        if (principal.equals(Statement.Principal.ANYONE)
                || text.contains("*")
                || (text.startsWith("arn:") && !arn.matches())) {
            throw malformed(
                    "a principal is *, a user's name, arn:aws:iam::TENANT:user/NAME or arn:aws:iam::TENANT:root,"
                            + " and not " + text);
        }
        return principal;
    }

    private Template action(String text) {
        String name = text.equals("*") ? text : text.regionMatches(true, 0, "s3:", 0, 3) ? text.substring(3) : "";
        var action = new Template(name, true, false);
        if (actions.stream().noneMatch(known -> action.matches(known, true, _ -> List.of()))
                && !OTHER_ACTIONS.matcher(name).find()) {
            throw malformed(text + " is not an action of S3's");
        }
        return action;
    }

    private Template resource(String text) {
        String name = text.equals("*") ? text : text.startsWith(RESOURCE) ? text.substring(RESOURCE.length()) : "";
        int end = CharMatcher.anyOf("*?$/").indexIn(name + "/");
        String start = name.substring(0, end);
        boolean whole = end == name.length() || name.charAt(end) == '/';
        if (!(whole ? bucket.equals(start) : bucket.startsWith(start))) {
            throw malformed("the resource " + text + " is not " + RESOURCE + bucket + ", nor anything in it");
        }
        return new Template(name, true, variables);
    }

    private List<Condition> conditions(JsonNode block) {
        List<Condition> conditions = new ArrayList<>();
        for (var operator : fields(block, "Condition")) {
            for (var key : fields(operator.getValue(), operator.getKey())) {
                List<String> values = texts(key.getValue(), key.getKey());
                conditions.add(new Condition(operator.getKey(), ConditionKey.parse(key.getKey()), values, variables));
            }
        }
        return conditions;
    }

    private static void only(JsonNode node, String what, String... names) {
        for (var field : fields(node, what)) {
            if (!List.of(names).contains(field.getKey())) {
                throw malformed(what + " has no element " + field.getKey());
            }
        }
    }

    private static Set<Map.Entry<String, JsonNode>> fields(JsonNode node, String what) {
        if (!node.isObject()) {
            throw malformed(what + " must be a JSON object");
        }
        return node.properties();
    }

    private static List<String> texts(JsonNode node, String what) {
        List<JsonNode> values = several(node, what);
        if (values.stream().anyMatch(value -> !value.isValueNode() || value.isNull())) {
            throw malformed(what + " must be a text, or a list of texts");
        }
        return values.stream().map(JsonNode::asString).toList();
    }

    private static List<JsonNode> several(JsonNode node, String what) {
        if (node.isMissingNode() || (node.isArray() && node.isEmpty())) {
            throw malformed(what + " is missing");
        }
        return node.isArray() ? node.valueStream().toList() : List.of(node);
    }

    static S3Exception malformed(String why) {
        return S3Error.MALFORMED_POLICY.because("The policy cannot be used: " + Ascii.truncate(why, 400, "...") + ".");
    }
}
