package strew.store.journal;

import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalListing;
import strew.store.journal.log.Lease;
import strew.store.journal.log.Segment;
import strew.store.runtime.Host;

/// Makes this gateway the writer, unless its catalog is behind the clouds.
final class Takeover {
    private final Host host;
    private final JournalClouds clouds;
    private final Outbox outbox;
    private final Duration leaseLength;
    private volatile Duration earlierLease = Duration.ZERO;

    Takeover(Host host, JournalClouds clouds, Outbox outbox, Duration leaseLength) {
        this.host = host;
        this.clouds = clouds;
        this.outbox = outbox;
        this.leaseLength = leaseLength;
    }

    /// Fails with `REFUSED` if the clouds that answer show writes that this catalog lacks. Writes nothing.
    ///
    /// The state is asked for after the listing, so a shipper that runs meanwhile does not look like a stranger.
    static void checkNotBehind(JournalListing survey, Supplier<JournalState> state) {
        ownTip(survey, state.get());
    }

    /// The lease that [#run] waits out, once it has read the markers.
    Duration earlierLease() {
        return earlierLease;
    }

    /// Takes an epoch, and leaves the head where the epoch's first segment must follow on.
    Lease run() {
        Lease lease = Lease.take(host, clouds, leaseLength, outbox.state().highestEpoch(), choice -> {
            earlierLease = choice.earlierLease();
            // Before the marker goes up, so that a restored disk image does not fence the gateway that it was taken
            // from.
            // After the number is chosen, so that one which stalls here cannot outbid a gateway that starts meanwhile.
            ownTip(surveyQuorum(), outbox.state());
            outbox.update(state -> state.taking(choice.epoch()));
        });
        JournalListing survey = surveyQuorum();
        JournalListing.Tip tip = ownTip(survey, outbox.state());
        if (!clouds.quorum().overlappedBy(survey.witnesses())) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE, "The journal's newest segment is damaged on too many clouds.");
        }
        lease.ensure();
        if (tip != null) {
            // The upload that a crash cut short. Following on from it keeps any checkpoint of it on the chain.
            if (tip.segment() != null) {
                clouds.write(Segment.name(tip.link().position()), tip.segment());
            }
            outbox.update(state -> state.shipped(tip.link(), 0, 0));
        }
        outbox.update(state -> state.caughtUpIn(lease.epoch()));
        return lease;
    }

    private JournalListing surveyQuorum() {
        clouds.requireUp();
        JournalListing survey = new JournalListing(clouds, clouds.all());
        if (!clouds.quorum().test(survey.witnesses())) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE, clouds.needs() + ", and fewer could be listed.");
        }
        return survey;
    }

    /// What the clouds hold past the head, all of which must have come from this catalog.
    static JournalListing.@Nullable Tip ownTip(JournalListing survey, JournalState state) {
        JournalListing.Tip tip = survey.tip(position ->
                position.follows(state.head().position()) && position.epoch().compareTo(state.floor()) >= 0);
        // By its hash: a disk image has the same epoch, and may have counted as many transactions of its own.
        if (tip != null && !tip.link().equals(state.sealed())) {
            throw StoreException.refused(
                    "The catalog is behind the clouds, as a restored disk or database, or a replaced"
                            + " gateway, would be. Unless the store now runs elsewhere, stop its gateways and run `strew recover`.");
        }
        return tip;
    }
}
