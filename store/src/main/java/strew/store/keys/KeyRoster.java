package strew.store.keys;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;

/// What the journal records about the keys. Version 1 has only the fields up to `sealingKey`.
///
/// @param recoveryKeys the ids of the recovery keys that work, or none until one has been replaced
/// @param sealingKey the keyring's key that seals new blobs, which every one of those recovery keys can unwrap
/// @param floor how far the clouds have been moved to that key
/// @param authority the present [Authority]'s generation: the sealing key as of the retirement that began it
@StoredRecord(version = 2)
public record KeyRoster(List<String> recoveryKeys, int sealingKey, KeyFloor floor, Integer authority) {
    private static final Key KEY = Table.SETTING.key().with("keys");

    public KeyRoster {
        floor = Objects.requireNonNullElse(floor, KeyFloor.NONE);
        authority = Objects.requireNonNullElse(authority, 0);
    }

    public static KeyRoster stored(Lookup catalog) {
        return Objects.requireNonNullElse(
                catalog.read(KEY, KeyRoster.class), new KeyRoster(List.of(), 0, KeyFloor.NONE, 0));
    }

    public void store(Transaction transaction) {
        transaction.put(KEY, this);
    }

    public boolean hasRetired(String id) {
        return !recoveryKeys.isEmpty() && !recoveryKeys.contains(id);
    }

    /// Whether the holder of a retired key may have the present [AuthorityKeys].
    public boolean authorityOutdated() {
        return authority < sealingKey;
    }

    /// The recovery keys that were made after the one with this id.
    public Stream<String> after(String id) {
        return recoveryKeys.stream().skip(recoveryKeys.indexOf(id) + 1L);
    }

    public KeyRoster with(String present, String next) {
        return new KeyRoster(
                Stream.concat(recoveryKeys.stream(), Stream.of(present, next))
                        .distinct()
                        .toList(),
                sealingKey,
                floor,
                authority);
    }

    public KeyRoster withOnly(String recoveryKey, int newSealingKey) {
        return new KeyRoster(List.of(recoveryKey), newSealingKey, floor, authority);
    }

    public KeyRoster raisedTo(KeyFloor least) {
        return new KeyRoster(recoveryKeys, sealingKey, floor.max(least), authority);
    }

    public KeyRoster withNewAuthority() {
        return new KeyRoster(recoveryKeys, sealingKey, floor, sealingKey);
    }
}
