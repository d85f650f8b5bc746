package strew.gateway.datadir;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import strew.gateway.config.Configuration;
import strew.store.StoreException;
import strew.store.engine.Setup;
import strew.store.keys.RecoveryKey;

/// Whether a running store has a valid export: one that was verified, here or on another gateway, and that nothing has
/// outdated since.
public final class ExportStatus {
    private final DataDirectory directory;
    private final Map<String, String> environment;
    private final Setup setup;

    public ExportStatus(DataDirectory directory, Map<String, String> environment, Setup setup) {
        this.directory = directory;
        this.environment = environment;
        this.setup = setup;
    }

    /// Fails unless the store could do without its earlier keys.
    public void requireValid() throws IOException {
        Optional<String> problem = problem(Configuration.read(directory.config(), environment));
        if (problem.isPresent()) {
            throw StoreException.refused("No export holds the present key and configuration. %s", problem.get());
        }
    }

    /// Why no export is valid, and what to do.
    public synchronized Optional<String> problem(Configuration configuration) throws IOException {
        String present = Exports.current(directory, configuration).fingerprint();
        RecoveryKey key = RecoveryKey.read(directory.recoveryKey());
        if (!setup.opensWith(key) || setup.hasReplaced(key)) {
            return Optional.of(
                    ("%s is not the store's newest recovery key: put that in its place, or if it is lost, run"
                                    + " `strew key replace` and export again.")
                            .formatted(directory.recoveryKey()));
        }
        Optional<Exports.Saved> last = Exports.last(directory);
        if (last.isPresent()) {
            setup.noteExport(Files.getLastModifiedTime(directory.exportRecord()).toInstant());
        }
        Exports.Saved current =
                last.filter(saved -> saved.fingerprint().equals(present)).orElse(null);
        boolean own = current != null && current.unproven().isEmpty();
        boolean announced = compareWithOthers(key, present, own);
        if (own || announced) {
            return Optional.empty();
        }
        if (current != null) {
            return Optional.of(
                    "The last export could not be checked against cloud %s: run `strew export FILE` again once every cloud is up."
                            .formatted(String.join(", ", current.unproven())));
        }
        if (last.isEmpty() && !configuration.lineage().isFirst() && Files.notExists(directory.announcedExport())) {
            return Optional.of("No export has been made here since the store was rescued, and the earlier ones cannot"
                    + " recover it: run `strew export FILE`, and keep the file off this machine.");
        }
        return Optional.of(
                last.isEmpty() && Files.notExists(directory.announcedExport())
                        ? "What a recovery needs has not been exported: run `strew export FILE`, and keep the file off this machine."
                        : "The clouds, pools or keys have changed since the last export: run `strew export FILE` again.");
    }

    /// Announces this gateway's export if `own` says that it is valid, and returns whether the announced export
    /// counts here. Gateways may differ in paths and credentials, so another's export counts until this
    /// gateway's fingerprint changes from what it was when the announcement was first seen.
    private boolean compareWithOthers(RecoveryKey key, String present, boolean own) throws IOException {
        List<String> seen = PrivateFiles.linesIfAny(directory.announcedExport());
        if (own && (setup.announcedExport(key).isEmpty() || seen.lastIndexOf(present) != 1)) {
            setup.announceExport(key, present);
        }
        String announced = setup.announcedExport(key).orElse(null);
        if (announced == null) {
            return false;
        }
        if (seen.equals(List.of(announced, present))) {
            return true;
        }
        if (!own && !announced.equals(present) && seen.indexOf(announced) == 0) {
            return false;
        }
        PrivateFiles.write(directory.announcedExport(), announced + "\n" + present + "\n");
        return true;
    }
}
