package strew.store.layout;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;

/// What the journal says of the keys.
///
/// @param recoveryKeys the ids of the recovery keys that work, or none until one has been replaced
/// @param sealingKey the keyring's key that seals, which every one of those recovery keys leads to
@StoredRecord(version = 1)
public record KeyRoster(List<String> recoveryKeys, int sealingKey) {
    private static final Key KEY = Table.SETTING.key().with("keys");

    public static KeyRoster stored(Lookup catalog) {
        return Objects.requireNonNullElse(catalog.read(KEY, KeyRoster.class), new KeyRoster(List.of(), 0));
    }

    void store(Transaction transaction) {
        transaction.put(KEY, this);
    }

    public boolean hasRetired(String id) {
        return !recoveryKeys.isEmpty() && !recoveryKeys.contains(id);
    }

    /// The keys that were made after one.
    Stream<String> after(String id) {
        return recoveryKeys.stream().skip(recoveryKeys.indexOf(id) + 1L);
    }

    KeyRoster with(String present, String next) {
        return new KeyRoster(
                Stream.concat(recoveryKeys.stream(), Stream.of(present, next))
                        .distinct()
                        .toList(),
                sealingKey);
    }
}
