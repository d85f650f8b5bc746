package strew.gateway.datadir;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import strew.gateway.config.KeyServerSettings;
import strew.gateway.config.StandardStreams;
import strew.gateway.terminal.CommandException;
import strew.gateway.terminal.Text;
import strew.keyservice.KeySource;
import strew.keyservice.files.DurableFiles;
import strew.keyservice.server.Roster;
import strew.keyservice.wire.Identity;
import strew.keyservice.wire.KeyText;

/// The paths in a key server's directory, and the operations on it.
///
/// @param chosenConfig the file given with `--config`, if any
public record KeyServerDirectory(Path root, @Nullable Path chosenConfig) {
    /// The TLS key and the secret share a file, so that a replica that gateways accept cannot have another secret.
    public static final class Keys {
        private static final int BYTES = Identity.BYTES + KeySource.BYTES;

        private final byte[] bytes;

        private Keys(byte[] bytes) {
            this.bytes = bytes;
        }

        public Identity identity() {
            return new Identity(Arrays.copyOf(bytes, Identity.BYTES));
        }

        /// The enclave's host half, or the OPRF's seed.
        public byte[] secret() {
            return Arrays.copyOfRange(bytes, Identity.BYTES, BYTES);
        }
    }

    public Path config() {
        return chosenConfig != null ? chosenConfig : root.resolve("keyserver.toml");
    }

    public Path keyFile() {
        return root.resolve("secret.key");
    }

    public Path gateways() {
        return root.resolve("gateways");
    }

    public Path enclave() {
        return root.resolve("enclave");
    }

    /// The options that name this folder, for a command that the user is to run.
    public String options() {
        return "--dir " + Text.shellWord(root.toString())
                + (chosenConfig == null ? "" : " --config " + Text.shellWord(chosenConfig.toString()));
    }

    /// The secret is written last, so a creation that was cut short can simply be repeated.
    public void create(KeyServerSettings settings) throws IOException {
        var gateway = new DataDirectory(root, null);
        if (gateway.holdsStore() || Files.exists(gateway.config())) {
            throw new CommandException(
                    "%s is a gateway's directory, and a key server needs its own: choose another --dir."
                            .formatted(root));
        }
        requireNoServer();
        DurableFiles.createPrivateDirectory(root);
        try (var _ = lock()) {
            requireNoServer();
            if (StandardStreams.isDash(config())) {
                StandardStreams.write(settings.text());
            } else if (Files.notExists(config(), NOFOLLOW_LINKS)) {
                PrivateFiles.write(config(), settings.text());
            } else if (!KeyServerSettings.read(config(), System.getenv()).kind().equals(settings.kind())) {
                throw new CommandException(
                        "%s gives another type or mode: correct it, or delete it.".formatted(config()));
            }
            DurableFiles.createPrivateDirectory(gateways());
            byte[] keys = new byte[Keys.BYTES];
            new SecureRandom().nextBytes(keys);
            PrivateFiles.write(
                    keyFile(), KeyText.SECRET.format("A key server's TLS key and secret. Keep a safe copy.", keys));
        }
    }

    public KeyServerSettings settings() throws IOException {
        requireServer();
        return KeyServerSettings.read(config(), System.getenv());
    }

    public Keys keys() throws IOException {
        requireServer();
        byte[] bytes = KeyText.SECRET.read(keyFile());
        if (bytes.length != Keys.BYTES) {
            throw KeyText.damaged(keyFile().toString());
        }
        return new Keys(bytes);
    }

    public Roster roster() throws IOException {
        requireServer();
        // Some ways of copying leave out an empty folder. A new one admits no one, so it is safe.
        DurableFiles.createPrivateDirectory(gateways());
        return new Roster(gateways());
    }

    /// Held until it is closed, or the process ends.
    public FileChannel lock() throws IOException {
        FileChannel file = FileChannel.open(root.resolve("lock"), CREATE, WRITE);
        if (file.tryLock() == null) {
            file.close();
            throw new CommandException(
                    "A key server is already running on %s: stop it, or choose another --dir.".formatted(root));
        }
        return file;
    }

    private void requireServer() throws IOException {
        if (Files.notExists(keyFile(), NOFOLLOW_LINKS)) {
            requireNoRoster();
            throw new CommandException(
                    ("%s holds no key server: make one with \"strew keyserver init --type enclave --mode plain\""
                                    + " or \"--type oprf\", or check --dir.")
                            .formatted(root));
        }
    }

    private void requireNoServer() throws IOException {
        if (Files.exists(keyFile(), NOFOLLOW_LINKS)) {
            throw new CommandException("%s already holds a key server: choose another --dir.".formatted(root));
        }
        requireNoRoster();
    }

    /// Enrolled gateways with no secret mean that its file was lost. A new secret would end their deduplication.
    private void requireNoRoster() throws IOException {
        if (Files.isDirectory(gateways()) && !new Roster(gateways()).entries().isEmpty()) {
            throw new CommandException(
                    "%s is missing: copy it from a replica or a backup, or start afresh in another --dir."
                            .formatted(keyFile()));
        }
    }
}
