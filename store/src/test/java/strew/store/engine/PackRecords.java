package strew.store.engine;

import com.google.common.collect.Streams;
import java.util.List;
import strew.store.pack.Pack;
import strew.store.pack.PackRows;

/// What a store's catalog says of its packs.
public final class PackRecords {
    private PackRecords() {}

    public static List<Pack> live(Store store) {
        return Streams.stream(PackRows.all(((Engine) store).ledger().local()))
                .filter(Pack::live)
                .toList();
    }
}
