package strew.store.locks;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import strew.store.clouds.TrackedCloud;
import strew.store.clouds.VersionListings;
import strew.store.keys.Escrow;
import strew.store.keys.RecoveryKey;

/// The keyrings and escrow shares that a retirement could only hide, since locks hold them.
public final class RetiredKeyBlobs {
    private static final int MOST_ASKED = 20;

    private RetiredKeyBlobs() {}

    /// A sentence for the user, if there are any.
    public static Optional<String> warning(List<TrackedCloud> clouds) {
        Map<String, Instant> ends = new TreeMap<>();
        for (TrackedCloud cloud : Iterables.filter(clouds, TrackedCloud::versioned)) {
            for (String prefix : List.of(RecoveryKey.KEYRING_PREFIX, Escrow.PREFIX)) {
                Streams.stream(VersionListings.groups(cloud, prefix))
                        .filter(group ->
                                group.versions().stream().noneMatch(version -> version.latest() && !version.marker()))
                        .flatMap(group -> group.versions().stream())
                        .filter(version -> !version.marker())
                        .limit(MOST_ASKED)
                        .flatMap(version ->
                                cloud
                                        .await(backend ->
                                                backend.versions().lockedUntil(version.name(), version.version()))
                                        .stream())
                        .forEach(end -> ends.merge(cloud.name(), end, Comparators::max));
            }
        }
        return ends.values().stream()
                .max(Comparator.naturalOrder())
                .map(end ->
                        ("Provider locks keep the old keyring on %s until %s. Until then, whoever has an old recovery key"
                                        + " and may read versions there can still open what was stored before now.")
                                .formatted(String.join(", ", ends.keySet()), end));
    }
}
