package strew.store.simulation;

import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import strew.store.ObjectInfo;

/// The rights that objects and buckets give, in the form in which the gateway stores them.
final class Acls {
    static final String ATTRIBUTE = "acl";
    /// The tag on which [#OPEN_BY_TAG] lets everyone read.
    static final String TAG = "public";

    static final String OPEN_BY_TAG = """
            {"acl":%s,"policy":"{\\"Statement\\":[{\\"Effect\\":\\"Allow\\",\\"Principal\\":\\"*\\",\\"Action\\":\\"s3:GetObject\\",\
            \\"Condition\\":{\\"StringEquals\\":{\\"s3:ExistingObjectTag/%s\\":\\"yes\\"}}}]}"}""".formatted(granting(Set.of("ann")), TAG);

    private static final Pattern GRANTEE = Pattern.compile("\"user\":\"(\\w+)\"");

    private Acls() {}

    static String granting(Set<String> readers) {
        return new TreeSet<>(readers)
                .stream()
                        .map(",{\"group\":null,\"user\":\"%s\",\"permission\":\"READ\"}"::formatted)
                        .collect(Collectors.joining(
                                "",
                                "{\"owner\":null,\"grants\":[{\"group\":null,\"user\":null,\"permission\":\"FULL_CONTROL\"}",
                                "]}"));
    }

    static Set<String> readersIn(String acl) {
        return acl == null
                ? Set.of()
                : GRANTEE.matcher(acl).results().map(found -> found.group(1)).collect(Collectors.toSet());
    }

    /// None if there is no such version.
    static Set<String> readersOf(ObjectInfo version) {
        return readersIn(
                version == null ? null : version.description().attributes().get(ATTRIBUTE));
    }
}
