package strew.store.journal.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.store.StoreException;
import strew.store.catalog.Format;
import strew.store.catalog.StoredRecord;

class ChainTest extends JournalTest {
    private SegmentId first;
    private SegmentId second;
    private SegmentId third;

    @BeforeEach
    void writeThreeSegments() {
        first = append(SegmentId.START, 1, 1);
        second = append(first, 1, 2);
        third = append(second, 1, 3);
    }

    @Test
    void oneCopyOfEachSegmentIsEnough() {
        List.of(a, b).forEach(cloud -> cloud.blobs.remove(nameOf(first)));
        List.of(b, c).forEach(cloud -> cloud.blobs.remove(nameOf(second)));

        assertThat(chainTo(third).segments()).containsExactly(first.position(), second.position(), third.position());
    }

    @Test
    void aGapBreaksTheChainUntilACheckpointCoversIt() {
        loseEverywhere(nameOf(second));
        assertThat(chainTo(third)).isNull();

        String manifest = checkpoint(second);
        assertThat(chainTo(third).manifestName()).isEqualTo(manifest);
        assertThat(chainTo(third).segments()).containsExactly(third.position());
    }

    @Test
    void aLaterEpochLeavesOutTheBranchThatLostEvenIfItHasACheckpoint() {
        checkpoint(third);
        SegmentId fork = append(first, 2, 1);

        assertThat(listing().tip(_ -> true).link()).isEqualTo(fork);
        assertThat(chainTo(fork).manifestName()).isEmpty();
        assertThat(chainTo(fork).segments()).containsExactly(first.position(), fork.position());
    }

    @Test
    void aCheckpointThatLacksAPartGivesWayToAnOlderOne() {
        String older = checkpoint(first);
        String newer = checkpoint(second);
        assertThat(chainTo(third).manifestName()).isEqualTo(newer);

        loseEverywhere(CheckpointManifest.partName(newer, 0));
        assertThat(chainTo(third).manifestName()).isEqualTo(older);
    }

    @Test
    void aCloudThatInventsATipIsNoWitness() {
        a.blobs.put(Segment.name(new Position(new Epoch(9, 0), 1)), host.randomBytes(200));
        JournalListing listing = listing();

        assertThat(listing.tip(_ -> true).link()).isEqualTo(third);
        assertThat(listing.witnesses()).containsExactlyInAnyOrder("b", "c");
    }

    @Test
    void aTipFromANewerReleaseIsRefusedAndNotSkipped() {
        write(Segment.name(new Position(new Epoch(2, 0), 1)), new FutureSegment(1));

        StoreException failure =
                assertFails(StoreException.Reason.REFUSED, () -> listing().tip(_ -> true));
        assertThat(failure.detail()).isEqualTo(StoreException.Detail.INCOMPATIBLE_DATA);
    }

    @StoredRecord(version = Format.CURRENT + 1)
    record FutureSegment(int unknown) {}

    private SegmentId append(SegmentId parent, int epoch, long sequence) {
        var position = new Position(new Epoch(epoch, 0), sequence);
        var segment = new Segment(parent, parent.transaction() + 1, List.of());
        return segment.link(position, write(Segment.name(position), segment));
    }

    private String checkpoint(SegmentId at) {
        String name =
                CheckpointManifest.PREFIX + at.position().text() + "-" + "0".repeat(16) + CheckpointManifest.SUFFIX;
        write(CheckpointManifest.partName(name, 0), new CheckpointManifest.Rows(List.of()));
        write(name, new CheckpointManifest(at, 1));
        return name;
    }

    private byte[] write(String name, Object record) {
        byte[] sealed = journal.seal(name, record);
        journal.write(name, sealed);
        return sealed;
    }

    private JournalListing listing() {
        return new JournalListing(journal, journal.all());
    }

    private Chain chainTo(SegmentId end) {
        return Chain.to(end.position(), listing());
    }

    private static String nameOf(SegmentId segment) {
        return Segment.name(segment.position());
    }
}
