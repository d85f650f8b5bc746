package strew.gateway.cost;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import strew.cloud.CloudSpec;
import strew.gateway.config.Prices;
import strew.store.engine.Store;

/// Prices a running store.
///
/// @param priceFile read each time, so that an edit needs no restart
/// @param clouds where each cloud is, which may change
public record Billing(Path priceFile, Map<String, CloudSpec> clouds) {
    /// The file's prices, or the built-in ones if there is no such file.
    public static Prices pricesIn(Path file) throws IOException {
        return Files.notExists(file, LinkOption.NOFOLLOW_LINKS) ? Prices.builtIn(false) : Prices.read(file);
    }

    public BillComparison of(Store store) throws IOException {
        return Measured.of(store).at(pricesIn(priceFile), Maps.transformValues(clouds, Billing::type));
    }

    private static String type(CloudSpec spec) {
        return switch (spec) {
            case CloudSpec.Directory _ -> "directory";
            case CloudSpec.S3 _, CloudSpec.Unknown _ -> "s3"; // Better the usual price than none.
            case CloudSpec.Gcs _ -> "gcs";
            case CloudSpec.Azure _ -> "azure";
        };
    }
}
