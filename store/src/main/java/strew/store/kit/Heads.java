package strew.store.kit;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobInfo;
import strew.store.StoreException;
import strew.store.catalog.Records;
import strew.store.clouds.Listings;
import strew.store.keys.KitKeys;
import strew.store.publish.Head;
import strew.store.publish.PublicationCodec;

/// Finds each bucket's newest head, and opens as much of it as the kit can.
final class Heads {
    private static final int ATTEMPTS = 3;

    private final KitKeys keys;
    private final KitSources sources;
    /// Opened heads, by name. Opening one takes costly pairings, and every object that fails checks for a newer head.
    private Map<String, Optional<OpenedHead>> known = Map.of();

    Heads(KitKeys keys, KitSources sources) {
        this.keys = keys;
        this.sources = sources;
    }

    /// A cloud that was down may still hold a deleted bucket of the same name, so the newest head wins.
    OpenedHead open(String bucket) {
        return openAll().stream()
                .filter(shelves -> shelves.newest().bucket().equals(bucket))
                .max(Comparator.comparing(shelves ->
                        shelves.headName().substring(shelves.headName().length() - 16)))
                .orElseThrow(() -> new StoreException(
                        StoreException.Reason.NO_SUCH_BUCKET,
                        "This kit opens no bucket %s: it is not published, or not to this kit.".formatted(bucket)));
    }

    /// Lists again if a head cannot be read, since the gateway may have just replaced it.
    synchronized List<OpenedHead> openAll() {
        for (int attempt = 1; ; attempt++) {
            Map<String, NavigableMap<String, List<String>>> buckets = list();
            Map<String, Optional<OpenedHead>> opened = new HashMap<>();
            buckets.forEach((id, holders) -> openNewest(id, holders, opened));
            known = opened;
            if (opened.size() == buckets.size() || attempt == ATTEMPTS) {
                return opened.values().stream().flatMap(Optional::stream).toList();
            }
        }
    }

    /// The clouds that hold each head, by bucket id and then by name.
    private Map<String, NavigableMap<String, List<String>>> list() {
        Map<String, NavigableMap<String, List<String>>> heads = new TreeMap<>();
        sources.askAll(cloud -> Listings.all(cloud, Head.PREFIX)).forEach((cloud, blobs) -> {
            for (BlobInfo blob : blobs) {
                Matcher name = Head.NAME.matcher(blob.name());
                if (name.matches()) {
                    heads.computeIfAbsent(name.group(1), _ -> new TreeMap<>())
                            .computeIfAbsent(blob.name(), _ -> new ArrayList<>())
                            .add(cloud);
                }
            }
        });
        return heads;
    }

    /// Skips a head that does not verify, since a cloud may have forged it.
    private void openNewest(
            String bucketId, NavigableMap<String, List<String>> holders, Map<String, Optional<OpenedHead>> opened) {
        for (var holder : holders.descendingMap().entrySet()) {
            String name = holder.getKey();
            if (known.containsKey(name)) {
                opened.put(name, known.get(name));
                return;
            }
            Head head = fetch(name, holder.getValue());
            if (head != null) {
                opened.put(name, Optional.ofNullable(OpenedHead.open(keys, sources, bucketId, name, head)));
                return;
            }
        }
    }

    private @Nullable Head fetch(String name, List<String> holders) {
        byte[] content;
        try {
            content = sources.gather(
                    holders,
                    1,
                    cloud -> keys.openPublished(name, cloud.getWhole(name, PublicationCodec.MAX_BYTES)),
                    answers -> answers.values().iterator().next());
        } catch (StoreException _) {
            return null;
        }
        return Records.decode(content, Head.class);
    }
}
