package strew.gateway.datadir;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import strew.gateway.config.Configuration;
import strew.gateway.config.Export;
import strew.store.Progress;
import strew.store.config.StoreConfig;
import strew.store.engine.Stores;
import strew.store.keys.RecoveryKey;

/// Makes a data directory's export, verifies it, and remembers the last one that was saved.
public final class Exports {
    static final List<RootSecret> ROOT_CREDENTIALS = List.of(RootSecret.ACCESS_KEY, RootSecret.SECRET_KEY);

    /// The last export, and the clouds that it could not be verified against.
    public record Saved(String fingerprint, List<String> unproven) {}

    private Exports() {}

    public static Export current(DataDirectory directory, Configuration configuration) throws IOException {
        RecoveryKey.read(directory.recoveryKey()); // For its message, if the file is missing or mistyped.
        String key = new String(Files.readAllBytes(directory.recoveryKey()), US_ASCII).replaceAll("[^\\w-]", "");
        // The files hold what the server last ran with, whatever this command's environment says.
        var secrets = new RootSecrets(directory, Map.of());
        Map<String, String> credentials = new HashMap<>();
        ROOT_CREDENTIALS.stream()
                .filter(secret -> !secrets.isNew(secret))
                .forEach(secret -> credentials.put(secret.key(), secrets.get(secret)));
        return Export.of(configuration, key, credentials, directory.root());
    }

    /// Fails unless the export recovers the directory's store, with no variable and no other file of this machine.
    ///
    /// @return the clouds that a recovery would have to do without, each with the reason
    public static Map<String, String> prove(DataDirectory directory, Export export, Progress progress)
            throws IOException {
        String storeId = Files.exists(directory.storeId())
                ? Files.readString(directory.storeId()).strip()
                : null;
        RecoveryKey key;
        StoreConfig config;
        // Keys are read from files, once.
        Path scratch = Files.createTempDirectory(directory.state(), "export-");
        try {
            Export.Unpacked unpacked = export.unpack(scratch, scratch, Map.of());
            for (Map.Entry<Path, String> file : unpacked.files().entrySet()) {
                Files.writeString(file.getKey(), file.getValue());
            }
            key = RecoveryKey.read(Files.writeString(scratch.resolve("key"), export.recoveryKey()));
            config = unpacked.configuration().storeConfig(directory.state(), directory.recoveryKey());
        } finally {
            MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        return Stores.checkRecovery(config, key, storeId, progress);
    }

    static void record(DataDirectory directory, Export export) throws IOException {
        record(directory, export, List.of());
    }

    public static void record(DataDirectory directory, Export export, Collection<String> unproven) throws IOException {
        // If the same export was fully verified before, an outage now does not undo that.
        if (last(directory).equals(Optional.of(new Saved(export.fingerprint(), List.of())))) {
            Files.setLastModifiedTime(directory.exportRecord(), FileTime.from(Instant.now()));
            return;
        }
        PrivateFiles.write(
                directory.exportRecord(),
                export.fingerprint() + "\n"
                        + unproven.stream().map(cloud -> cloud + "\n").collect(Collectors.joining()));
    }

    public static Optional<Saved> last(DataDirectory directory) throws IOException {
        List<String> lines = PrivateFiles.linesIfAny(directory.exportRecord());
        return lines.isEmpty()
                ? Optional.empty()
                : Optional.of(new Saved(lines.getFirst(), lines.subList(1, lines.size())));
    }
}
