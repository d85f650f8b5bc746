package strew.store.history;

import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.store.Description;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/// Keeps a rewind from bringing back a right. An object gives rights by its ACL, and by the tags that its bucket's
/// policy tests. The gateway writes both as JSON, and has checked their form.
final class Grants {
    private static final String ACL = "acl";
    private static final JsonMapper JSON = new JsonMapper();

    private final TestedTags testedTags;

    /// @param access the bucket's setting of that name
    Grants(@Nullable String access) {
        testedTags = new TestedTags(policyIn(access));
    }

    boolean byTags() {
        return !testedTags.isEmpty();
    }

    /// The text of the S3 policy in a bucket's access setting.
    static @Nullable String policyIn(@Nullable String access) {
        return access == null ? null : JSON.readTree(access).path("policy").stringValue(null);
    }

    /// The same access setting with no policy and a private ACL. Its public access block stays.
    static String closed(String access) {
        ObjectNode setting = ((ObjectNode) JSON.readTree(access)).putNull("policy");
        setting.putObject(ACL)
                .putNull("owner")
                .putArray("grants")
                .addObject()
                .putNull("group")
                .putNull("user")
                .put("permission", "FULL_CONTROL");
        return setting.toString();
    }

    /// A past description that grants no more than it did, or than the present one does.
    ///
    /// @param present of the version that it replaces, or null if it replaces none
    /// @param last of the key's last version, which may have been removed
    Description limit(Description past, @Nullable Description present, Description last) {
        SortedMap<String, String> attributes = new TreeMap<>(past.attributes());
        attributes.computeIfPresent(
                ACL,
                (_, acl) -> common(
                        acl, present == null ? null : present.attributes().get(ACL)));
        return past.withAttributes(attributes)
                .withTags(testedTags.limit(past.tags(), (present == null ? last : present).tags()));
    }

    /// Null stands for the private ACL.
    private static @Nullable String common(String past, @Nullable String present) {
        if (present == null || past.equals(present)) {
            return present;
        }
        ObjectNode acl = (ObjectNode) JSON.readTree(past);
        JsonNode now = JSON.readTree(present);
        Set<JsonNode> granted = now.path("grants").valueStream().collect(Collectors.toSet());
        List<JsonNode> kept =
                acl.path("grants").valueStream().filter(granted::contains).toList();
        if (kept.isEmpty() || !acl.path("owner").equals(now.path("owner"))) {
            return null;
        }
        acl.putArray("grants").addAll(kept);
        return acl.toString();
    }
}
