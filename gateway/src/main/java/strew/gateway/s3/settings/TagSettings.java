package strew.gateway.s3.settings;

import java.io.IOException;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.call.Targets;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.protocol.StrictJson;
import strew.gateway.s3.protocol.Tags;
import strew.store.Buckets;

/// The tags of buckets and objects.
public final class TagSettings {
    /// The name under which a bucket keeps its tags.
    public static final String SETTING = "tags";

    private static final String ROOT = "Tagging";

    private TagSettings() {}

    /// A bucket's tags as it keeps them, or null for none.
    public static @Nullable String store(SortedMap<String, String> tags) {
        return tags.isEmpty() ? null : StrictJson.store(new OfBucket.Stored(tags));
    }

    record OfBucket(Buckets buckets, Documents documents) implements Setting<String> {
        record Stored(SortedMap<String, String> tags) {}

        @Override
        public void get(Call call, String bucket) throws IOException {
            String stored = buckets.setting(bucket, SETTING);
            if (stored == null) {
                throw Settings.none(S3Error.NO_SUCH_TAG_SET);
            }
            respond(call, StrictJson.load(stored, Stored.class).tags());
        }

        @Override
        public void put(Call call, String bucket) throws IOException {
            SortedMap<String, String> tags =
                    documents.setting(call, ROOT, root -> Tags.read(root, Tags.MOST_OF_A_BUCKET));
            buckets.changeSetting(bucket, SETTING, _ -> store(tags));
        }

        @Override
        public void delete(Call call, String bucket) {
            buckets.changeSetting(bucket, SETTING, _ -> null);
        }
    }

    record OfObject(Targets targets, Documents documents) implements Setting<ObjectName> {
        @Override
        public void get(Call call, ObjectName name) throws IOException {
            respond(call, targets.head(call, name).description().tags());
        }

        @Override
        public void put(Call call, ObjectName name) throws IOException {
            SortedMap<String, String> tags = Tags.within(documents.asHeaders(
                    call, ROOT, root -> Map.of(Tags.HEADER, Tags.header(Tags.read(root, Tags.MOST_OF_AN_OBJECT)))));
            targets.amend(call, name, object -> object.description().withTags(tags));
        }

        @Override
        public void delete(Call call, ObjectName name) {
            targets.amend(call, name, object -> object.description().withTags(new TreeMap<>()));
        }
    }

    private static void respond(Call call, Map<String, String> tags) throws IOException {
        call.respond(ROOT, xml -> xml.group("TagSet", _ -> Tags.writeEach(xml, tags)));
    }
}
