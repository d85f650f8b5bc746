package strew.store.engine;

import com.google.common.collect.Iterables;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.store.Plurals;
import strew.store.Progress;
import strew.store.RecoveryReport;
import strew.store.catalog.View;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.history.PastStore;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.objects.ObjectRows;
import strew.store.pack.Indexer;
import strew.store.repair.UnreadableObjects;
import strew.store.setup.RecoveredLayout;

/// The part of a recovery that needs an open store: the first segment, the index, and the count of what came back.
final class RecoveryCompletion {
    private static final int BUCKETS_NAMED = 10;

    private final Ledger ledger;
    private final CloudSet clouds;
    private final Indexer indexer;
    private final UnreadableObjects unreadableObjects;
    private final PastStore pastStore;

    RecoveryCompletion(
            Ledger ledger, CloudSet clouds, Indexer indexer, UnreadableObjects unreadableObjects, PastStore pastStore) {
        this.ledger = ledger;
        this.clouds = clouds;
        this.indexer = indexer;
        this.unreadableObjects = unreadableObjects;
        this.pastStore = pastStore;
    }

    /// Once the first segment is written, every other catalog of this store is behind the clouds.
    ///
    /// @param gaps a sentence for each reason why writes may be missing
    /// @param at the past time to bring the store back to, if any
    RecoveryReport run(RecoveredLayout layout, List<String> gaps, @Nullable Instant at, Progress progress) {
        if (!ledger.readOnly()) {
            progress.step("taking over the journal", 0, 0);
            ledger.flush();
        }
        List<String> warnings = new ArrayList<>(gaps);
        RecoveryReport.Past past = at == null ? null : pastStore.restore(at, warnings::add, progress);
        pastStore.takeWarning().ifPresent(warnings::add);
        long unread = indexer.run(progress);
        Map<String, Long> unreadable = unread == 0 ? Map.of() : unreadableObjects.byBucket(progress);
        if (unread > 0) {
            warnings.add(describe(unread, unreadable));
        }
        for (TrackedCloud cloud : clouds.all()) {
            if (!cloud.up() && !layout.lackingClouds().contains(cloud.name())) {
                warnings.add(CloudSet.describeDown(List.of(cloud)).strip());
            }
        }
        warnings.addAll(layout.warnings());
        ledger.syncLocally();
        View catalog = ledger.local();
        return new RecoveryReport(
                Iterables.size(BucketRecord.all(catalog)),
                catalog.tally(ObjectRows.COUNT),
                catalog.tally(ObjectRows.BYTES),
                unreadable.values().stream().mapToLong(Long::longValue).sum(),
                !gaps.isEmpty(),
                layout.layout(),
                warnings,
                past,
                null);
    }

    private static String describe(long packs, Map<String, Long> unreadable) {
        String finding = "Too few clouds can give " + Plurals.count(packs, "pack");
        if (unreadable.isEmpty()) {
            return finding + ", which no object needs.";
        }
        String buckets = unreadable.entrySet().stream()
                .limit(BUCKETS_NAMED)
                .map(each -> Plurals.count(each.getValue(), "object") + " in bucket " + each.getKey())
                .collect(Collectors.joining(", "));
        return ("%s, so these cannot be read: %s%s. The server reads them as soon as the clouds are back. If they are"
                        + " all up, `strew scrub` names the objects that are lost.")
                .formatted(finding, buckets, unreadable.size() > BUCKETS_NAMED ? ", and more" : "");
    }
}
