package strew.store.alarm;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.Actor;
import strew.store.DeletionAlarms;
import strew.store.History;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Row;
import strew.store.catalog.Snapshot;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.history.HistoryExpiry;
import strew.store.history.Horizon;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.objects.ObjectRows;
import strew.store.objects.RemovedBucketRecord;
import strew.store.objects.RemovedRows;
import strew.store.usage.StoreClock;

/// Raises and ends the alarms. They are journalled rows, so any gateway may do either.
public final class MassDeletions implements DeletionAlarms {
    /// An attack is often still running when it is noticed, and what it goes on to destroy may show a better time.
    private static final Duration REFINING = Duration.ofMinutes(10);

    private final Ledger ledger;
    private final StoreClock clock;
    private final Horizon horizon;
    private final HistoryExpiry history;
    private final Duration grace;

    /// @param grace the configured length of history
    public MassDeletions(Ledger ledger, StoreClock clock, Horizon horizon, HistoryExpiry history, Duration grace) {
        this.ledger = ledger;
        this.clock = clock;
        this.horizon = horizon;
        this.history = history;
        this.grace = grace;
    }

    @Override
    public List<Alarm> standing() {
        View catalog = ledger.local();
        List<Alarm> alarms = new ArrayList<>();
        Map<Long, AlarmRecord> records = ofBuckets(catalog);
        Map<Long, BucketRecord> buckets = records.isEmpty() ? Map.of() : buckets(catalog);
        records.forEach((id, alarm) -> {
            BucketRecord bucket = buckets.get(id);
            if (bucket != null && !outOfReach(catalog, alarm)) {
                BucketRecord live = catalog.read(BucketRecord.key(bucket.name()), BucketRecord.class);
                alarms.add(show(bucket.name(), alarm, live != null && live.id() != id));
            }
        });
        AlarmRecord dropped = catalog.read(AlarmRecord.OF_COLLECTION, AlarmRecord.class);
        // After one grace, what the collection dropped would have gone anyway.
        if (dropped != null && !isOlder(dropped, grace)) {
            alarms.add(show("", dropped, false));
        }
        alarms.sort(Comparator.comparing(Alarm::at));
        return alarms;
    }

    private Alarm show(String bucket, AlarmRecord alarm, boolean nameTaken) {
        return new Alarm(
                bucket,
                timeOf(alarm.at()),
                alarm.by(),
                alarm.objects(),
                alarm.bytes(),
                alarm.held(),
                alarm.heldBytes(),
                nameTaken);
    }

    @Override
    public void dismiss(String name) {
        List<Long> ids = List.copyOf(Maps.filterValues(
                        buckets(ledger.local()), bucket -> bucket.name().equals(name))
                .keySet());
        ledger.commitChange(transaction -> {
            List<Long> alarmed = ids.stream()
                    .filter(id -> transaction.get(alarmKey(id)) != null)
                    .toList();
            if (name.isEmpty() && transaction.get(AlarmRecord.OF_COLLECTION) != null) {
                transaction.delete(AlarmRecord.OF_COLLECTION);
            } else if (alarmed.isEmpty()) {
                throw new StoreException(
                        StoreException.Reason.NOT_FOUND,
                        name.isEmpty()
                                ? "No collection has raised that alert. For a bucket's alert, give its name."
                                : "Bucket %s has no such alert.".formatted(name));
            }
            alarmed.forEach(id -> end(transaction, id, true));
        });
    }

    /// Ends a bucket's alarm after a rewind of all of it, or of a part that held nearly all that was lost. A copy
    /// under another name ends only that of a removed bucket.
    public void rewound(History.Rewind rewind) {
        View catalog = ledger.local();
        BucketRecord live = catalog.read(BucketRecord.key(rewind.bucket()), BucketRecord.class);
        Stream<BucketRecord> removed = Streams.stream(RemovedBucketRecord.allNamed(catalog, rewind.bucket()))
                .map(RemovedBucketRecord::bucket);
        BucketRecord source = Stream.concat(Stream.ofNullable(live), removed)
                .filter(bucket -> timeOf(bucket.created()).isBefore(rewind.at()))
                .findFirst()
                .orElse(null);
        if (source == null || (rewind.into() != null && live != null && live.id() == source.id())) {
            return;
        }
        if (rewind.prefix().isEmpty()) {
            ledger.commitChangeLocally(transaction -> end(transaction, source.id(), false));
        } else if (catalog.get(alarmKey(source.id())) != null) {
            review(source);
        }
    }

    /// Raises the alarm if a collection is about to drop much that the configured grace would keep, or the
    /// beginning of a loss that has raised it.
    public void beforeExpiry(Duration asked) {
        if (asked.compareTo(grace) >= 0) {
            return;
        }
        HistoryExpiry.Expired going = history.cutoff(asked).measure();
        HistoryExpiry.Expired due = history.cutoff(grace).measure();
        long versions = going.versions() - due.versions();
        long bytes = going.bytes() - due.bytes();
        View catalog = ledger.local();
        long held = catalog.tally(ObjectRows.COUNT) + versions;
        long heldBytes = catalog.tally(ObjectRows.BYTES) + bytes;
        boolean much = (versions >= Measure.LEAST_VERSIONS && 10 * versions >= held)
                || (bytes >= Measure.LEAST_BYTES && 10 * bytes >= heldBytes);
        if (!much && (versions >= Measure.LEAST_VERSIONS || bytes >= Measure.LEAST_BYTES)) {
            // The loss may be so recent that its bucket has not been reviewed yet.
            buckets(catalog).values().forEach(this::review);
        }
        long now = clock.now().toEpochMilli();
        // These would end with their history, perhaps before anyone has seen them.
        List<Long> alarmed = List.copyOf(Maps.filterValues(
                        ofBuckets(catalog),
                        alarm -> !outOfReach(catalog, alarm) && isOlder(alarm, asked) && !isOlder(alarm, grace))
                .keySet());
        if (much || !alarmed.isEmpty()) {
            ledger.commitChangeLocally(transaction -> {
                transaction.put(
                        AlarmRecord.OF_COLLECTION,
                        new AlarmRecord(now, now, Actor.current(), versions, bytes, held, heldBytes));
                alarmed.forEach(id -> forgetLessons(transaction, id));
            });
        }
    }

    /// Looks at a bucket's losses, and raises, updates or ends its alarm. Empty if it has no history.
    Optional<Review> review(BucketRecord bucket) {
        Key alarmKey = alarmKey(bucket.id());
        try (Snapshot catalog = ledger.localSnapshot()) {
            Key removed = RemovedRows.of(bucket);
            if (catalog.scan(removed, removed.end(), 1).isEmpty()) {
                return Optional.empty();
            }
            Usual usual = usual(catalog, bucket.id());
            AlarmRecord was = catalog.read(alarmKey, AlarmRecord.class);
            long now = clock.now().toEpochMilli();
            Stays stays = new BucketStays(catalog, bucket, clock);
            long dealtWith = timeOf(usual.since()).toEpochMilli();
            // A time in the future would hide every removal until then.
            long from = Math.max(horizon.in(catalog).toEpochMilli(), dealtWith > now + 1 ? 0 : dealtWith);
            long known = was == null ? 0 : timeOf(was.at()).toEpochMilli();
            Review review = new Review(stays, usual, from, known, now);

            long raised = was == null ? now : was.raised();
            boolean young = now - timeOf(raised).toEpochMilli() < REFINING.toMillis();
            Optional<Review.Onset> onset = young ? review.onset() : Optional.empty();
            AlarmRecord alarm = onset.map(found -> AlarmRecord.of(
                            found.first().time(), raised, found.first().by(), found.loss()))
                    .orElse(null);
            boolean undone = false;
            if (was != null && alarm == null) {
                Loss loss = Loss.since(stays, new long[] {known}).getFirst().all();
                undone = was.undoneIn(loss) && !outOfReach(catalog, was);
                alarm = loss.lost().count() > was.objects() ? AlarmRecord.of(was.at(), raised, was.by(), loss) : was;
            }
            store(bucket.id(), usual, was, review.lessons(alarm != null), alarm, undone);
            return Optional.of(review);
        }
    }

    private void store(
            long id,
            Usual usual,
            @Nullable AlarmRecord was,
            Usual learnt,
            @Nullable AlarmRecord alarm,
            boolean undone) {
        ledger.commitChangeLocally(transaction -> {
            // Otherwise a rewind or a dismissal has come between.
            if (!usual(transaction, id).equals(usual)
                    || !Objects.equals(transaction.read(alarmKey(id), AlarmRecord.class), was)) {
                return;
            }
            if (!learnt.equals(usual)) {
                transaction.put(usualKey(id), learnt);
            }
            if (undone) {
                end(transaction, id, false);
            } else if (alarm != null) {
                transaction.put(alarmKey(id), alarm);
            }
        });
    }

    /// Ends the alarms that history no longer reaches.
    void endLapsed() {
        View catalog = ledger.local();
        ofBuckets(catalog).forEach((id, alarm) -> {
            if (outOfReach(catalog, alarm)) {
                ledger.commitChangeLocally(transaction -> {
                    if (alarm.equals(transaction.read(alarmKey(id), AlarmRecord.class))) {
                        end(transaction, id, true);
                    }
                });
            }
        });
    }

    /// Drops the rows of buckets that history has forgotten.
    void tidy(Map<Long, BucketRecord> known) {
        for (Row row : ledger.local().rows(Usual.ALL)) {
            if (!known.containsKey(idIn(row))) {
                ledger.commitChangeLocally(transaction -> transaction.delete(row.key()));
            }
        }
    }

    /// @param honest whether the loss was meant, and so may teach what is usual
    private void end(Transaction transaction, long id, boolean honest) {
        if (!honest) {
            forgetLessons(transaction, id);
        }
        transaction.put(
                usualKey(id), usual(transaction, id).settledAt(clock.now().toEpochMilli()));
        transaction.delete(alarmKey(id));
    }

    private void forgetLessons(Transaction transaction, long id) {
        AlarmRecord alarm = transaction.read(alarmKey(id), AlarmRecord.class);
        if (alarm != null) {
            transaction.put(
                    usualKey(id),
                    usual(transaction, id).forgetting(timeOf(alarm.at()).toEpochMilli()));
        }
    }

    private boolean outOfReach(Lookup catalog, AlarmRecord alarm) {
        return timeOf(alarm.at()).toEpochMilli() < horizon.in(catalog).toEpochMilli();
    }

    private boolean isOlder(AlarmRecord alarm, Duration age) {
        return age.isZero()
                || clock.atLeastAgo(age).filter(timeOf(alarm.at())::isBefore).isPresent();
    }

    /// Those that are there, and those that history has, by id.
    static Map<Long, BucketRecord> buckets(View catalog) {
        Map<Long, BucketRecord> buckets = new LinkedHashMap<>();
        Iterables.concat(
                        BucketRecord.all(catalog),
                        Iterables.transform(RemovedBucketRecord.all(catalog), RemovedBucketRecord::bucket))
                .forEach(bucket -> buckets.put(bucket.id(), bucket));
        return buckets;
    }

    private static Map<Long, AlarmRecord> ofBuckets(View catalog) {
        Map<Long, AlarmRecord> alarms = new LinkedHashMap<>();
        catalog.rows(AlarmRecord.OF_BUCKETS).forEach(row -> alarms.put(idIn(row), row.as(AlarmRecord.class)));
        return alarms;
    }

    private static long idIn(Row row) {
        byte[] key = row.key().bytes();
        return ByteBuffer.wrap(key).getLong(key.length - Long.BYTES);
    }

    private static Usual usual(Lookup catalog, long id) {
        return requireNonNullElse(catalog.read(usualKey(id), Usual.class), Usual.NONE);
    }

    private static Key usualKey(long id) {
        return Usual.ALL.withLong(id);
    }

    private static Key alarmKey(long id) {
        return AlarmRecord.OF_BUCKETS.withLong(id);
    }

    private Instant timeOf(long recorded) {
        return clock.corrected(Instant.ofEpochMilli(recorded));
    }
}
