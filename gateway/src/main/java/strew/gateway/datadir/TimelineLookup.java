package strew.gateway.datadir;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.gateway.config.Configuration;
import strew.gateway.config.Export;
import strew.gateway.config.StandardStreams;
import strew.store.Progress;
import strew.store.Timeline;
import strew.store.engine.Stores;

/// Reads a locked store's [Timeline] with what a recovery would be given, and leaves the data directory alone.
public final class TimelineLookup {
    private TimelineLookup() {}

    /// With no export, it takes the directory's configuration.
    public static Timeline run(DataDirectory directory, @Nullable Path from, @Nullable Path givenKey, Progress progress)
            throws IOException {
        // Keys and credentials are read from files.
        Path scratch = Files.createTempDirectory("strew-moments-");
        try {
            Configuration configuration;
            Path key;
            if (from == null) {
                configuration = Configuration.read(directory.config(), System.getenv());
                key = configuration.escrow() ? null : directory.recoveryKey();
            } else {
                Export export = Export.read(from);
                Export.Unpacked unpacked = export.unpack(scratch, scratch, System.getenv());
                for (Map.Entry<Path, String> file : unpacked.files().entrySet()) {
                    Files.writeString(file.getKey(), file.getValue());
                }
                configuration = unpacked.configuration();
                key = Files.writeString(scratch.resolve("exported.key"), export.recoveryKey());
            }
            if (givenKey != null) {
                key = StandardStreams.isDash(givenKey)
                        ? Files.write(scratch.resolve("given.key"), StandardStreams.read())
                        : givenKey;
            }
            return Stores.timeline(configuration.storeConfig(scratch, scratch.resolve("unused.key")), key, progress);
        } finally {
            MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
