package strew.store.collect;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import strew.store.Progress;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.jobs.Plant;
import strew.store.pack.ChunkIndex;
import strew.store.pack.Copy;
import strew.store.pack.PackId;
import strew.store.pack.Packs;
import strew.store.pool.Pool;
import strew.store.pool.Tenant;

/// One pass over the chunk index, which drops the copies in retired packs and corrects who owns the others.
final class IndexSweep {
    private static final int BATCH = 512;

    private IndexSweep() {}

    /// Gives the bytes, on all clouds, that second copies still take.
    static long run(Plant plant, Marks marks, Progress progress) {
        long duplicated = 0;
        long seen = 0;
        for (Pool pool : plant.names().pools().all()) {
            for (List<Row> rows :
                    Iterables.partition(plant.ledger().local().rows(ChunkIndex.prefix(pool.id())), BATCH)) {
                progress.step("sweeping the index", seen, 0);
                seen += rows.size();
                List<Key> outdated = new ArrayList<>();
                UnaryOperator<List<Copy>> correct = corrector(plant, marks);
                for (Row row : rows) {
                    List<Copy> copies = ChunkIndex.decode(row.value());
                    List<Copy> corrected = correct.apply(copies);
                    duplicated += corrected.stream()
                            .skip(1)
                            .mapToLong(copy -> (long) copy.length() * pool.n())
                            .sum();
                    if (!corrected.equals(copies)) {
                        outdated.add(row.key());
                    }
                }
                plant.ledger().commitChangeLocally(transaction -> {
                    transaction.prefetch(outdated);
                    outdated.forEach(key -> ChunkIndex.update(transaction, pool.id(), key, correct));
                });
            }
        }
        return duplicated;
    }

    /// A pack's record and its copies enter together, so a copy without a live record is never a new one.
    private static UnaryOperator<List<Copy>> corrector(Plant plant, Marks marks) {
        Function<PackId, Optional<Packs.Standing>> finder = plant.packs().finder();
        return copies -> copies.stream()
                .filter(copy -> finder.apply(copy.pack()).isPresent())
                .map(copy -> {
                    List<Tenant> owners = marks.owners(copy.pack(), copy.ordinal());
                    return owners.isEmpty() ? copy : copy.ownedBy(owners);
                })
                .toList();
    }
}
