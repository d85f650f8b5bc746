package strew.store.jobs;

import java.util.List;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.objects.Rewrap;
import strew.store.publish.Publisher;
import strew.store.publish.SharedStates;

/// REED's rekeying of one bucket. The bucket's record says how far an active one has come, so it survives a crash.
final class Rekey {
    private final Plant plant;
    private final Ledger ledger;
    private final Publisher publisher;

    Rekey(Plant plant, Publisher publisher) {
        this.plant = plant;
        this.ledger = plant.ledger();
        this.publisher = publisher;
    }

    Maintenance.RekeyReport start(String name, boolean active, Progress progress) {
        progress.step("winding the key", 0, 0);
        BucketRecord bucket = ledger.commit(transaction -> {
            BucketRecord was = BucketRecord.require(transaction, name);
            int version = was.keys().spend().nextVersion();
            was.withKeys(was.keys()
                            .spend()
                            .rewrappingBelow(active ? version : was.keys().rewrapBelow()))
                    .store(transaction);
            return plant.names().roots().forWriting(transaction, was);
        });
        return active
                ? finish(bucket, progress)
                : new Maintenance.RekeyReport(
                        bucket.keys().version(), 0, publisher.refreshFor(bucket.name(), progress));
    }

    Maintenance.RekeyReport finish(BucketRecord bucket, Progress progress) {
        int version = bucket.keys().rewrapBelow();
        long rewrapped = Rewrap.below(version, plant.names(), bucket, progress);
        ledger.commitChangeLocally(transaction -> SharedStates.dropBelow(transaction, bucket, version));
        List<String> warnings = publisher.refreshFor(bucket.name(), progress);
        ledger.commitChange(transaction -> {
            BucketRecord now = bucket.reread(transaction);
            if (now.keys().rewrapBelow() == version) {
                now.withKeys(now.keys().rewrappingBelow(0)).store(transaction);
            }
        });
        return new Maintenance.RekeyReport(version, rewrapped, warnings);
    }
}
