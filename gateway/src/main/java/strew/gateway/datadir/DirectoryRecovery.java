package strew.gateway.datadir;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.gateway.config.Configuration;
import strew.gateway.config.Export;
import strew.gateway.config.LayoutEdit;
import strew.gateway.config.StandardStreams;
import strew.gateway.terminal.CommandException;
import strew.keyservice.files.DurableFiles;
import strew.store.Progress;
import strew.store.RecoveryReport;
import strew.store.StoreException;
import strew.store.engine.Recovery;
import strew.store.engine.Stores;
import strew.store.keys.RecoveryKey;

/// One recovery: the store rebuilds `state/` and the key, and this puts the rest of a data directory around them.
/// What was in the directory changes only once the store has succeeded.
public final class DirectoryRecovery {
    private final DataDirectory directory;
    private final @Nullable Path givenKey;
    private final boolean readOnly;
    private final @Nullable Instant at;
    private final boolean embedded;
    private final Recovery.@Nullable Consent consent;
    private final Progress progress;

    /// @param at the past time to bring the store back to, or null for the present
    /// @param embedded whether to leave the configuration's database out, as a read-only recovery always does
    public DirectoryRecovery(
            Path root,
            @Nullable Path givenKey,
            boolean readOnly,
            @Nullable Instant at,
            boolean embedded,
            Recovery.@Nullable Consent consent,
            Progress progress) {
        this.consent = consent;
        this.embedded = embedded || readOnly;
        this.directory = new DataDirectory(root, null);
        this.givenKey = givenKey;
        this.readOnly = readOnly;
        this.at = at;
        this.progress = progress;
    }

    public RecoveryReport fromConfiguration(Path file) throws IOException {
        if (!StandardStreams.isDash(file) && Files.notExists(file)) {
            throw new CommandException(
                    file + " does not exist: name the configuration with --config, or an export with --from.");
        }
        Configuration configuration = Configuration.read(file, System.getenv());
        Path usual = !configuration.escrow() && Files.exists(directory.recoveryKey()) ? directory.recoveryKey() : null;
        try (var _ = DirectoryLock.take(directory)) {
            try {
                return run(configuration, givenKey != null ? asFile(givenKey) : usual, Map.of());
            } finally {
                Files.deleteIfExists(temporaryKey());
            }
        }
    }

    public RecoveryReport fromExport(Path file) throws IOException {
        Export export = Export.read(file);
        Export.Unpacked unpacked = export.unpack(directory.credentials(), directory.root(), System.getenv());
        Map<Path, String> credentials = new LinkedHashMap<>();
        for (RootSecret secret : Exports.ROOT_CREDENTIALS) {
            export.credential(secret.key())
                    .map(value ->
                            secret.checked(value, "%s in %s".formatted(secret.key(), StandardStreams.inputName(file))))
                    .ifPresent(value -> credentials.put(directory.file(secret), value + "\n"));
        }
        try (var _ = DirectoryLock.take(directory)) {
            Path key = temporaryKey();
            List<Path> temporaryFiles = new ArrayList<>(List.of(key));
            try {
                for (Map.Entry<Path, String> needed : unpacked.files().entrySet()) {
                    if (Files.notExists(needed.getKey())) {
                        temporaryFiles.add(needed.getKey());
                        put(needed.getKey(), needed.getValue(), new ArrayList<>());
                    }
                }
                RecoveryReport report = run(
                        unpacked.configuration(),
                        givenKey != null ? asFile(givenKey) : save(export.recoveryKey(), file),
                        credentials);
                temporaryFiles = List.of(key);
                if (!isNewLineage(report)) {
                    Exports.record(directory, export);
                }
                return report;
            } finally {
                for (Path temporary : temporaryFiles) {
                    Files.deleteIfExists(temporary);
                }
            }
        }
    }

    private boolean isNewLineage(RecoveryReport report) {
        return report.rescued() != null && !readOnly;
    }

    private Path temporaryKey() {
        return directory.root().resolve(".exported.key");
    }

    private Path asFile(Path key) throws IOException {
        return StandardStreams.isDash(key) ? save(new String(StandardStreams.read(), US_ASCII), key) : key;
    }

    /// Writes the key to a file, which is how the store takes it. Errors name `source`, not the temporary file.
    private Path save(String text, Path source) throws IOException {
        Path key = temporaryKey();
        PrivateFiles.write(key, text);
        try {
            RecoveryKey.read(key);
        } catch (StoreException e) {
            throw new CommandException(e.getMessage().replace(key.toString(), StandardStreams.inputName(source)));
        }
        return key;
    }

    private RecoveryReport run(Configuration given, @Nullable Path key, Map<Path, String> credentials)
            throws IOException {
        Configuration configuration = embedded ? given.embedded() : given;
        boolean hadState = directory.holdsStore();
        RecoveryReport report;
        try {
            report = Stores.recover(
                    configuration.storeConfig(directory.state(), directory.recoveryKey()),
                    key,
                    readOnly,
                    at,
                    consent,
                    progress);
        } catch (RuntimeException e) {
            if (!hadState) {
                directory.discardState();
            }
            throw e;
        }
        List<String> warnings = new ArrayList<>(report.warnings());
        DurableFiles.createPrivateDirectory(directory.state());
        directory.forgetStore();
        if (isNewLineage(report)) {
            for (RootSecret secret : RootSecret.values()) {
                setAside(directory.file(secret), warnings); // The thief has these, so the server makes new ones.
            }
        }
        Configuration current = LayoutEdit.apply(configuration, report.layout());
        if (!current.equals(configuration)) {
            warnings.add("%s is brought up to date: start every gateway with it, and not with the old configuration."
                    .formatted(directory.config()));
        }
        put(directory.config(), current.textAt(directory.config()), warnings);
        if (isNewLineage(report)) {
            return report.withWarnings(warnings);
        }
        for (Map.Entry<Path, String> credential : credentials.entrySet()) {
            put(credential.getKey(), credential.getValue(), warnings);
        }
        if (Files.notExists(directory.file(RootSecret.SECRET_KEY))) {
            warnings.add("The root credentials are not on the clouds: serve makes new ones, unless STREW_ACCESS_KEY and"
                    + " STREW_SECRET_KEY give the old.");
        }
        return report.withWarnings(warnings);
    }

    /// Writes a file. If a different one is there, keeps that under another name.
    private static void put(Path file, String text, List<String> warnings) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        if (Files.isRegularFile(file)
                && Files.size(file) == bytes.length
                && Arrays.equals(Files.readAllBytes(file), bytes)) {
            return;
        }
        setAside(file, warnings);
        DurableFiles.createPrivateDirectory(file.resolveSibling(""));
        PrivateFiles.write(file, text);
    }

    private static void setAside(Path file, List<String> warnings) throws IOException {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            Path aside = Files.move(
                    file,
                    file.resolveSibling(
                            file.getFileName() + ".before-" + Instant.now().toEpochMilli()));
            warnings.add("The other %s that was here is now %s.".formatted(file.getFileName(), aside));
        }
    }
}
