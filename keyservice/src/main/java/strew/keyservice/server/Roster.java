package strew.keyservice.server;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Comparator.comparing;

import com.google.common.hash.HashCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import strew.keyservice.files.DurableFiles;

/// The gateways that a key server knows, as empty files named `NAME.PIN.enrolled` or `NAME.PIN.revoked`.
///
/// A revocation outranks an enrolment. So copying one replica's files over another's, in either direction and however
/// old, merges the two and lets no revoked key back in. An empty file cannot be half copied, either.
public final class Roster {
    public static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");

    private static final Pattern FILE = Pattern.compile("(" + NAME + ")\\.([0-9a-f]{64})\\.(enrolled|revoked)");

    public record Entry(String name, HashCode pin, boolean revoked) {
        /// Enough of the pin to tell a name's keys apart.
        public String keyId() {
            return pin.toString().substring(0, 12);
        }
    }

    private final Path folder;

    /// The folder must exist.
    public Roster(Path folder) {
        this.folder = folder;
    }

    /// One entry for each key, by name.
    public List<Entry> entries() throws IOException {
        Map<HashCode, Entry> entries = new HashMap<>();
        try (Stream<Path> files = Files.list(folder)) {
            files.map(file -> FILE.matcher(String.valueOf(file.getFileName())))
                    .filter(Matcher::matches)
                    .map(file -> new Entry(
                            file.group(1),
                            HashCode.fromString(file.group(2)),
                            file.group(3).equals("revoked")))
                    .forEach(entry -> entries.merge(entry.pin(), entry, (one, other) -> one.revoked() ? one : other));
        } catch (UncheckedIOException e) {
            throw new IOException("Cannot list %s.".formatted(folder), e);
        }
        return entries.values().stream()
                .sorted(comparing(Entry::name).thenComparing(Entry::revoked).thenComparing(Entry::keyId))
                .toList();
    }

    public void enrol(String name, HashCode pin) throws IOException {
        checkArgument(NAME.matcher(name).matches(), "not a gateway's name");
        Files.createFile(file(new Entry(name, pin, false), "enrolled"));
        DurableFiles.syncDirectory(folder);
    }

    /// Revokes every key that has the name. It only renames, so it works on a full disk.
    public void revoke(String name) throws IOException {
        for (Entry entry : entries()) {
            if (entry.name().equals(name) && !entry.revoked()) {
                Files.move(file(entry, "enrolled"), file(entry, "revoked"), StandardCopyOption.ATOMIC_MOVE);
            }
        }
        DurableFiles.syncDirectory(folder);
    }

    /// Looks at the disk, and is cheap enough for every message.
    boolean stillAdmits(Entry entry) {
        return Files.exists(file(entry, "enrolled")) && !Files.exists(file(entry, "revoked"));
    }

    private Path file(Entry entry, String state) {
        return folder.resolve(entry.name() + "." + entry.pin() + "." + state);
    }
}
