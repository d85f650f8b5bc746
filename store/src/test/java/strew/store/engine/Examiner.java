package strew.store.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import strew.codec.BadSharesException;
import strew.codec.ChunkId;
import strew.codec.Shares;
import strew.store.TestStore;
import strew.store.catalog.Records;
import strew.store.clouds.TrackedCloud;
import strew.store.keys.AuthorityKeys;
import strew.store.keys.Keyring;
import strew.store.keys.KitKeys;
import strew.store.keys.RecoveryKey;
import strew.store.keys.Sealer;
import strew.store.objects.BucketRecord;
import strew.store.objects.ObjectRecord;
import strew.store.objects.Roots;
import strew.store.pack.PackId;
import strew.store.pack.PackTable;
import strew.store.pool.Pool;
import strew.store.publish.Head;
import strew.store.publish.Page;
import strew.store.publish.PublicationCodec;
import strew.store.recipe.Entry;
import strew.store.runtime.Host;
import strew.store.runtime.SystemHost;

/// Opens all that is on a store's clouds, with every key in hand.
public final class Examiner {
    /// One version of a blob.
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    public record Blob(String cloud, String name, byte[] bytes) {}

    /// What the blobs hold.
    ///
    /// @param opened the journal and the publications, decrypted
    /// @param chunks the entries of the packs' tables
    /// @param unexplained the blobs that no key opened, and that are of no harmless kind
    public record Findings(List<Blob> opened, List<PackTable.Located> chunks, Set<String> unexplained) {
        /// The blobs in which these bytes occur.
        public Set<String> holding(byte[] bytes) {
            return opened.stream()
                    .filter(blob -> Bytes.indexOf(blob.bytes(), bytes) >= 0)
                    .map(blob -> blob.cloud() + ":" + blob.name())
                    .collect(Collectors.toSet());
        }

        public Set<String> holding(String text) {
            return holding(text.getBytes(UTF_8));
        }

        public Set<ChunkId> chunkIds() {
            return chunks.stream().map(PackTable.Located::id).collect(Collectors.toSet());
        }
    }

    private static final Pattern HARMLESS = Pattern.compile("store|(keys|epochs|reserve|journal-start)/.*");

    private final Host host = new SystemHost();
    private final List<Sealer> shelves = new ArrayList<>();
    private final List<KitKeys> kits = new ArrayList<>();

    /// Keeps the keys of a published bucket, which go with it.
    public void keepKeysOf(Store store, String name) {
        Roots roots = ((Engine) store).roots();
        BucketRecord bucket = BucketRecord.require(LocalCatalog.of(store), name);
        AuthorityKeys authority = roots.authority().require(bucket.keys().authority());
        kits.add(new KitKeys(host, authority.kit(Set.of(), 1)));
        for (int version = 0; version <= bucket.keys().version(); version++) {
            shelves.add(authority.sealer(roots.publishedState(bucket, version).key(Head.KEY_PURPOSE)));
        }
    }

    /// An object's root as the catalog holds it, and as a publication does.
    public static List<byte[]> rootsOf(Store store, String name, String key) {
        BucketRecord bucket = BucketRecord.require(LocalCatalog.of(store), name);
        ObjectRecord record = LocalCatalog.of(store).read(bucket.objects().with(key), ObjectRecord.class);
        return List.of(
                record.root(),
                Entry.encodeNode(
                        List.of(((Engine) store).roots().content(bucket, record).root())));
    }

    public static List<Entry> slicesOf(Store store, String name, String key) {
        Engine engine = (Engine) store;
        BucketRecord bucket = BucketRecord.require(LocalCatalog.of(store), name);
        ObjectRecord record = LocalCatalog.of(store).read(bucket.objects().with(key), ObjectRecord.class);
        return ImmutableList.copyOf(engine.contents().slices(engine.roots().content(bucket, record)));
    }

    /// Of a store on directories.
    public static List<Blob> blobsOf(TestStore test) {
        List<Blob> blobs = new ArrayList<>();
        for (String cloud : test.cloudNames) {
            for (Path file : test.files(cloud, "")) {
                String name = test.cloud(cloud).relativize(file).toString();
                blobs.add(new Blob(cloud, name, TestStore.io(() -> Files.readAllBytes(file))));
            }
        }
        return blobs;
    }

    /// All packs must be of the default pool.
    public Findings examine(Store store, Path keyFile, List<Blob> blobs) throws IOException, BadSharesException {
        RecoveryKey key = RecoveryKey.read(keyFile);
        byte[] keyring = blobs.stream()
                .filter(blob -> blob.name().equals(key.keyringName()))
                .findAny()
                .orElseThrow()
                .bytes();
        Sealer sealer = Keyring.unwrap(host, key, keyring).sealer();
        Pool pool = ((Engine) store).pools().byDefault();
        Findings found = new Findings(new ArrayList<>(), new ArrayList<>(), new TreeSet<>());
        Map<PackId, byte[][]> packs = new HashMap<>();
        Set<String> maps = new HashSet<>();
        for (Blob blob : blobs) {
            PackId pack = PackId.parse(blob.name());
            if (pack != null) {
                int share = Lists.transform(pool.clouds(), TrackedCloud::name).indexOf(blob.cloud());
                packs.computeIfAbsent(pack, _ -> new byte[pool.n()][])[share] = blob.bytes();
            } else if (blob.name().matches("(journal|checkpoints)/.*")) {
                found.opened()
                        .add(new Blob(
                                blob.cloud(), blob.name(), Zstd.decompress(sealer.open(blob.name(), blob.bytes()))));
            } else if (!HARMLESS.matcher(blob.name()).matches() && !openPublished(blob, found.opened(), maps)) {
                found.unexplained().add(blob.name());
            }
        }
        found.unexplained().removeAll(maps);
        for (var pack : packs.entrySet()) {
            List<byte[]> held =
                    Stream.of(pack.getValue()).filter(Objects::nonNull).toList();
            if (held.size() < pool.k()) {
                found.unexplained().add(pack.getKey().name());
            } else {
                PackTable.decode(sealer, pool, pack.getKey(), new Shares(pack.getValue(), 0, held.getFirst().length))
                        .forEachRemaining(found.chunks()::add);
            }
        }
        return found;
    }

    private boolean openPublished(Blob blob, List<Blob> opened, Set<String> maps) {
        int before = opened.size();
        for (Sealer shelf : shelves) {
            attempt(() -> PublicationCodec.open(shelf, blob.bytes(), Page.class))
                    .ifPresent(page -> {
                        maps.addAll(page.maps());
                        opened.add(new Blob(blob.cloud(), blob.name(), Records.encode(page)));
                    });
            kits.stream()
                    .flatMap(kit -> attempt(() -> kit.openPublished(blob.name(), blob.bytes())).stream())
                    .flatMap(head -> Records.decode(head, Head.class).shelves().stream())
                    .flatMap(each ->
                            attempt(() -> PublicationCodec.open(shelf, each.index(), Head.Index.class)).stream())
                    .forEach(index -> opened.add(new Blob(blob.cloud(), blob.name(), Records.encode(index))));
        }
        return opened.size() > before;
    }

    private static <T> Optional<T> attempt(TestStore.Io<T> opening) {
        try {
            return Optional.of(opening.run());
        } catch (IOException _) {
            return Optional.empty();
        }
    }
}
