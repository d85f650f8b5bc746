package strew.gateway.cost;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.cloud.CloudSpec;
import strew.cloud.StorageClass;
import strew.gateway.config.Prices;
import strew.store.engine.Store;
import strew.store.usage.StorageShares;

/// Prices a running store.
///
/// @param priceFile read each time, so that an edit needs no restart
/// @param clouds where each cloud is, which may change
public record Billing(
        Path priceFile, Map<String, CloudSpec> clouds, Function<String, @Nullable StorageClass> dataClasses) {
    /// The built-in prices, and those of the file if there is one.
    public static Prices pricesIn(Path file) throws IOException {
        return Files.notExists(file, LinkOption.NOFOLLOW_LINKS)
                ? Prices.builtIn(false)
                : Prices.read(file, Prices.builtIn(false));
    }

    public BillComparison of(Store store) throws IOException {
        Map<String, String> names =
                Maps.transformEntries(clouds, (name, spec) -> Prices.nameOf(spec, dataClasses.apply(name)));
        BillComparison month = Measured.of(store)
                .at(pricesIn(priceFile).with(store.admin().prices().list()), names);
        StorageShares shares = store.shares();
        return month.with(List.of(), shares == null ? null : BillShares.of(shares, month.deduplicated()));
    }
}
