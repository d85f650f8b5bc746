package strew.store.objects;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import java.util.List;

/// Where a bucket stands in its key regression. Earlier states unwind from this one, back to where its chain began.
///
/// @param spent whether someone who may know this state has lost access, so that nothing more is wrapped under it.
///     The next write winds it, which keeps a revocation quick however many buckets it touches
/// @param rewrapBelow while an active rekey runs, the version that no record may stay below; else 0
/// @param authority the generation of the authority that winds this chain
/// @param earlier the last state of each chain that a key's retirement ended, the oldest first
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record BucketKeys(
        int version, byte[] sealedState, boolean spent, int rewrapBelow, Integer authority, List<ChainEnd> earlier) {

    /// The newest state of one chain.
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    public record ChainEnd(int version, byte[] sealedState, int authority) {}

    /// Version 1 of a bucket's record lacks the last two.
    public BucketKeys {
        authority = requireNonNullElse(authority, 0);
        earlier = requireNonNullElse(earlier, List.of());
    }

    public BucketKeys spend() {
        return new BucketKeys(version, sealedState, true, rewrapBelow, authority, earlier);
    }

    public BucketKeys rewrappingBelow(int least) {
        return new BucketKeys(version, sealedState, spent, least, authority, earlier);
    }

    /// The version that the next write gets.
    public int nextVersion() {
        return spent ? version + 1 : version;
    }

    BucketKeys woundTo(byte[] nextState) {
        return new BucketKeys(version + 1, nextState, false, rewrapBelow, authority, earlier);
    }

    BucketKeys inNewChain(byte[] firstState, int newAuthority) {
        List<ChainEnd> ended =
                ImmutableList.<ChainEnd>builder().addAll(earlier).add(present()).build();
        return new BucketKeys(version + 1, firstState, false, rewrapBelow, newAuthority, ended);
    }

    ChainEnd present() {
        return new ChainEnd(version, sealedState, authority);
    }

    ChainEnd chainOf(int wanted) {
        return earlier.stream()
                .filter(end -> end.version() >= wanted)
                .findFirst()
                .orElseGet(this::present);
    }
}
