package strew.store.config;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import strew.cloud.Cloud;

/// Where on its clouds a store keeps everything but its packs.
///
/// A rescue begins a new lineage, because a thief can fill the old one with forged blobs that stay locked for years.
///
/// @param id 16 random hex digits, or empty for a store that has never been rescued
public record Lineage(String id) {
    public static final Lineage FIRST = new Lineage("");

    /// Later lineages' markers lie apart from their other blobs, so that a short listing finds every lineage.
    public static final String MARKERS = "markers/";

    /// In a later lineage, a name that begins with this stands for the rest of it, as the provider has that.
    public static final String OUTSIDE = "outside/";

    private static final String PATTERN = "[0-9a-f]{16}";

    public Lineage {
        checkArgument(id.isEmpty() || id.matches(PATTERN), "not a lineage: %s", id);
    }

    public static Lineage create(RandomGenerator random) {
        return new Lineage(HexFormat.of().toHexDigits(random.nextLong()));
    }

    public static Optional<Lineage> parse(String text) {
        return Optional.of(text).filter(id -> id.matches(PATTERN)).map(Lineage::new);
    }

    /// The lineage whose marker has this name on the provider, if it is a later lineage's.
    public static Optional<Lineage> ofMarker(String name) {
        return name.matches(MARKERS + PATTERN + "/store")
                ? parse(name.substring(MARKERS.length(), name.lastIndexOf('/')))
                : Optional.empty();
    }

    /// The lineage that a cloud shows.
    static Lineage of(Cloud cloud) {
        return cloud instanceof LineageCloud view ? view.lineage() : FIRST;
    }

    public boolean isFirst() {
        return id.isEmpty();
    }

    /// The same bucket or directory, with this lineage's blobs under their usual names.
    public Cloud on(Cloud cloud) {
        Cloud place = cloud instanceof LineageCloud view ? view.place() : cloud;
        return isFirst() ? place : new LineageCloud(place, this);
    }

    /// The provider's names for all of this later lineage's blobs begin with one of these.
    public List<String> folders() {
        return List.of(MARKERS + id + "/", "lineages/" + id + "/");
    }

    /// The provider's name for a usual name, or for the start of one.
    String mapped(String name) {
        if (name.startsWith(OUTSIDE)) {
            return name.substring(OUTSIDE.length());
        }
        return name.startsWith("packs/") ? name : folders().get(name.equals("store") ? 0 : 1) + name;
    }

    /// The usual name of what a listing of `prefix` has given.
    String unmapped(String prefix, String listed) {
        return prefix + listed.substring(mapped(prefix).length());
    }
}
