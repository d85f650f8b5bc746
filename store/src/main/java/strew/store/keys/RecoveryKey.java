package strew.store.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import strew.keyservice.files.DurableFiles;
import strew.store.StoreException;
import strew.store.catalog.Records;
import strew.store.runtime.Host;

/// The one key that the user keeps. With the clouds, it is enough to rebuild everything.
public final class RecoveryKey {
    /// Where wrapped keyrings are, on every cloud.
    public static final String KEYRING_PREFIX = "keys/";

    static final int BYTES = 32;

    private static final int VERSION = 1;
    private static final int MAX_FILE_BYTES = 16 * 1024;
    private static final Pattern TEXT = Pattern.compile("STREWKEY([0-9])([0-9A-F]{64})([0-9A-F]{8})");
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private final byte[] key;

    RecoveryKey(byte[] key) {
        this.key = key;
    }

    public static RecoveryKey create(Host host) {
        return new RecoveryKey(host.randomBytes(BYTES));
    }

    /// Reads a key as people keep one: retyped, in any case, with any spacing, in any editor's encoding.
    public static RecoveryKey read(Path file) {
        String text;
        try (InputStream in = Files.newInputStream(file)) {
            text = new String(in.readNBytes(MAX_FILE_BYTES), StandardCharsets.US_ASCII);
        } catch (NoSuchFileException _) {
            throw StoreException.refused("The recovery key %s is missing: put your copy of it there.", file);
        } catch (IOException e) {
            throw StoreException.refused("Cannot read the recovery key %s: %s.", file, e);
        }
        Matcher found = TEXT.matcher(text.toUpperCase(Locale.ROOT).replaceAll("[^0-9A-Z]", ""));
        if (!found.find()) {
            throw StoreException.refused(
                    "%s holds no recovery key: one is STREW-KEY-1 and nine groups of eight hex digits.", file);
        }
        Records.checkVersion(Integer.parseInt(found.group(1)), VERSION, "The recovery key");
        RecoveryKey key = new RecoveryKey(HEX.parseHex(found.group(2)));
        if (!key.checkDigits().equals(found.group(3))) {
            throw StoreException.refused(
                    "The recovery key in %s has a typing mistake: its last group does not fit the rest.", file);
        }
        return key;
    }

    public boolean isIn(Path file) {
        try {
            return MessageDigest.isEqual(read(file).key, key);
        } catch (StoreException _) {
            return false;
        }
    }

    public void write(Path file) {
        String groups = String.join("-", Splitter.fixedLength(8).split(HEX.formatHex(key) + checkDigits()));
        try {
            DurableFiles.writePrivate(
                    file, "STREW-KEY-%d-%s\n".formatted(VERSION, groups).getBytes(UTF_8));
        } catch (IOException e) {
            throw StoreException.refused("Cannot write the recovery key %s: %s.", file, e);
        }
    }

    /// Names this key without giving anything of it away.
    public String id() {
        return HexFormat.of().formatHex(derive("id", new byte[0]), 0, 8);
    }

    /// The name of the blob that holds the keyring wrapped under this key.
    public String keyringName() {
        return KEYRING_PREFIX + id();
    }

    Sealer sealer(Host host, byte[] storeId) {
        return Sealer.under(host, storeId, key);
    }

    byte[] derive(String purpose, byte[] context) {
        return Ciphers.derive(key, purpose, context);
    }

    byte[] bytes() {
        return key.clone();
    }

    private String checkDigits() {
        return HEX.formatHex(derive("check", new byte[0]), 0, 4);
    }
}
