package strew.store.alarm;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import strew.store.objects.ObjectRecord;

/// One look at a bucket's losses: whether they are far more than is usual, and if so when they began.
final class Review {
    /// Removals are grouped into slots of this fraction of their age, so there are a few thousand at most.
    private static final int SLOTS_PER_AGE = 256;

    /// A run of removals begins after a pause in which this many of them would have fitted.
    private static final int PAUSE_IN_REMOVALS = 8;

    /// A lock file is smaller than this, and is renewed more often.
    private static final int LOCK_BYTES = 1024;

    private static final Duration LOCK_AGE = Duration.ofMinutes(10);

    /// A small file that goes less than this before the rest may be the attack's first, such as restic's `config`.
    private static final Duration LOCK_PAUSE = Duration.ofSeconds(1);

    private record Slot(long first, long last, long count, ObjectRecord.Removal opener) {
        Slot with(Slot other) {
            return new Slot(
                    Math.min(first, other.first),
                    Math.max(last, other.last),
                    count + other.count,
                    first <= other.first ? opener : other.opener);
        }
    }

    /// The first removal of an unusual loss, and that loss.
    record Onset(ObjectRecord.Removal first, Loss loss) {}

    private final Stays stays;
    private final Usual usual;
    private final long now;
    /// By their first times.
    private final NavigableMap<Long, Slot> slots = new TreeMap<>();

    private final List<Loss> losses;

    /// Reads the bucket twice.
    ///
    /// @param from the earliest time to look at
    /// @param known an onset that was found before, which wider slots must not blur
    Review(Stays stays, Usual usual, long from, long known, long now) {
        this.stays = stays;
        this.usual = usual;
        this.now = now;
        NavigableMap<Long, Slot> byAge = new TreeMap<>();
        stays.forEach(stay -> {
            if (stay.lost() && stay.left() >= from) {
                long slot =
                        (long) (SLOTS_PER_AGE * Math.log1p(Math.max(0, now - stay.left()) / (double) SLOTS_PER_AGE));
                byAge.merge(
                        stay.left() < known ? slot + 1 : slot,
                        new Slot(stay.left(), stay.left(), 1, requireNonNull(stay.removal())),
                        Slot::with);
            }
        });
        byAge.values().forEach(slot -> slots.put(slot.first(), slot));
        // The bucket as it was yesterday too, since all the new objects may have come before the old ones went.
        long[] times = LongStream.concat(
                        slots.keySet().stream().mapToLong(Long::longValue),
                        LongStream.of(Math.max(from, now - Measure.NIGHT), now))
                .distinct()
                .sorted()
                .toArray();
        this.losses = Lists.transform(Loss.since(stays, times), Loss.Sample::all);
    }

    /// How much more the bucket must lose before a review could find that unusual. It is at least a sixteenth of
    /// it.
    long headroom(ToDoubleFunction<Amount> unit) {
        return (long) losses.stream()
                .filter(loss -> loss.held().count() > 0)
                .mapToDouble(loss -> {
                    double held = unit.applyAsDouble(loss.held());
                    return Math.max(held / 16, held * Usual.HALF - unit.applyAsDouble(loss.lost()));
                })
                .min()
                .orElse(0);
    }

    /// What is usual, once these losses are counted in.
    Usual lessons(boolean noticed) {
        Usual learnt = usual;
        for (Measure measure : Measure.values()) {
            Optional<Loss> largest = losses.stream()
                    .filter(loss -> measure == Measure.SHRUNK || now - loss.time() <= Measure.NIGHT)
                    .max(Comparator.comparingDouble(measure::lesson));
            Long began = largest.map(loss -> slots.ceilingKey(loss.time())).orElse(null);
            if (began != null) {
                learnt = learnt.learning(measure, largest.orElseThrow(), began, now, noticed);
            }
        }
        return learnt;
    }

    /// Empty unless the losses are unusual. Otherwise it reads the bucket once more.
    ///
    /// It goes back from one run of removals to the run before, since an attack may have been slow, or have
    /// paused. It stops where going further would miss honest writes, and the earlier run was not unusual in
    /// itself.
    Optional<Onset> onset() {
        Optional<Loss> unusual = losses.stream().filter(this::isUnusual).findFirst();
        if (unusual.isEmpty()) {
            return Optional.empty();
        }
        List<Loss.Sample> runs = Loss.since(stays, runStarts());
        int latest = lastThatExplains(runs, unusual.get());
        int run = latest;
        while (run > 0 && !followsHonestWork(runs.get(run - 1), runs.get(run), run > 1)) {
            run--;
        }
        while (run < latest && removesOnlyALock(runs.get(run).all(), runs.get(run + 1))) {
            run++;
        }
        Loss loss = runs.get(run).all();
        return Optional.of(new Onset(requireNonNull(slots.get(loss.time())).opener(), loss));
    }

    private boolean isUnusual(Loss loss) {
        Long began = slots.ceilingKey(loss.time());
        return began != null && usual.exceededBy(loss, began, now);
    }

    private long[] runStarts() {
        List<Slot> all = new ArrayList<>(slots.values());
        LongStream.Builder starts = LongStream.builder().add(all.getFirst().first());
        for (int i = 1; i < all.size(); i++) {
            int end = i;
            for (long count = all.get(i).count(); count < PAUSE_IN_REMOVALS && end + 1 < all.size(); ) {
                count += all.get(++end).count();
            }
            Slot slot = all.get(i);
            Slot before = all.get(i - 1);
            if (slot.first() - before.last() > all.get(end).last() - slot.first()
                    || !Objects.equals(slot.opener().by(), before.opener().by())) {
                starts.add(slot.first());
            }
        }
        return starts.build().toArray();
    }

    /// The last run from which the loss is both unusual and at least half of the whole.
    private int lastThatExplains(List<Loss.Sample> runs, Loss unusual) {
        int found = -1;
        int largest = 0;
        for (int i = 0; i < runs.size(); i++) {
            Loss loss = runs.get(i).all();
            boolean most = 2 * loss.lost().count() >= unusual.lost().count()
                    || 2 * loss.lost().bytes() > unusual.lost().bytes();
            found = most && isUnusual(loss) ? i : found;
            largest = loss.lost().count() >= runs.get(largest).all().lost().count() ? i : largest;
        }
        return found >= 0 ? found : largest;
    }

    /// A backup ends by deleting its lock file, which would block the next one if it came back.
    private static boolean removesOnlyALock(Loss earlier, Loss.Sample later) {
        Amount gone = earlier.until(later).lost();
        return gone.count() == 1
                && later.all().time() - earlier.time() >= LOCK_PAUSE.toMillis()
                && gone.bytes() < Math.min(LOCK_BYTES, earlier.lost().bytes() / 1000)
                && gone.meanAge(earlier.time()) < LOCK_AGE.toMillis();
    }

    /// @param recurs whether yet another run came before the earlier one
    private boolean followsHonestWork(Loss.Sample before, Loss.Sample later, boolean recurs) {
        Loss earlier = before.all();
        Loss between = earlier.until(later);
        long ended = slots.lowerEntry(later.all().time()).getValue().last();
        Amount gone = between.lost();
        Amount written = later.recent().held();
        Amount writtenAndLost = later.recent().lost();
        // A lock file is too small to count. New objects that are still there may be the attacker's copies.
        boolean lostWrites = writtenAndLost.count() > 0
                && writtenAndLost.bytes()
                        >= Math.max(gone.bytes() / 8, later.all().lost().bytes() / 1000);
        boolean manyWrites = written.count() > 2 * gone.count() + 1 && written.bytes() > 2 * gone.bytes();
        // A rotation writes, and deletes about as much. Then it rests for longer than the attack took.
        double replaced = before.recent().lost().bytes();
        long began = later.all().time();
        boolean rotation = recurs
                && gone.bytes() < 2 * replaced
                && replaced < 2 * gone.bytes()
                && began - ended > slots.lastEntry().getValue().last() - began;
        return (lostWrites || manyWrites || rotation) && !usual.exceededBy(between, earlier.time(), ended);
    }
}
