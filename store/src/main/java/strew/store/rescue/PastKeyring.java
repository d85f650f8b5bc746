package strew.store.rescue;

import static strew.store.rescue.VersionSearch.OLDEST_FIRST;

import com.google.common.collect.Iterables;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import strew.cloud.BlobVersion;
import strew.store.StoreException;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Keyring;
import strew.store.keys.RecoveryKey;
import strew.store.runtime.Host;

/// The keyring that a recovery key opens, from beneath whatever a thief has put on top of it.
///
/// It may be of any date. A keyring holds all the earlier keys, so a newer recovery key reaches further back too.
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
record PastKeyring(Keyring keyring, byte[] wrapped) {
    private static final int MAX_BYTES = 1 << 20;

    /// Each cloud gives its oldest version that opens, and the one that most give is taken. But one from before
    /// `at` beats any later one, which a thief may have put where the true one is gone.
    static PastKeyring find(Host host, Survey locked, RecoveryKey key, Instant at) {
        String name = key.keyringName();
        List<VersionSearch.Found> copies = locked
                .ask(cloud -> {
                    List<BlobVersion> versions = VersionSearch.first(
                            cloud.cloud(), name, version -> version.name().equals(name), OLDEST_FIRST);
                    return VersionSearch.firstGenuine(
                            cloud.cloud(),
                            versions,
                            MAX_BYTES,
                            wrapped -> open(host, key, wrapped).isPresent());
                })
                .values()
                .stream()
                .flatMap(Optional::stream)
                .toList();
        return copies.stream()
                .min(Comparator.comparing((VersionSearch.Found copy) ->
                                !copy.version().created().isBefore(at))
                        .thenComparingInt(copy -> -Iterables.size(
                                Iterables.filter(copies, other -> Arrays.equals(other.bytes(), copy.bytes()))))
                        .thenComparing(VersionSearch.Found::version, OLDEST_FIRST))
                .flatMap(copy -> open(host, key, copy.bytes()))
                .orElseThrow(() -> locked.answering().isEmpty()
                        ? new StoreException(
                                StoreException.Reason.UNAVAILABLE,
                                "A rescue reads only the locked clouds, and none can be read."
                                        + locked.describeProblems())
                        : StoreException.refused(
                                "No locked cloud has a keyring for this recovery key. It is another store's, another"
                                        + " lineage's or a newer strew's, or it was retired and its lock has ended: use a"
                                        + " newer export. If a rescue was cut short, give the key that it began with.%s",
                                locked.describeProblems()));
    }

    private static Optional<PastKeyring> open(Host host, RecoveryKey key, byte[] wrapped) {
        try {
            return Optional.of(new PastKeyring(Keyring.unwrap(host, key, wrapped), wrapped));
        } catch (BrokenSealException | RuntimeException _) {
            return Optional.empty(); // The thief can seal any bytes.
        }
    }
}
