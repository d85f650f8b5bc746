package strew.gateway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import strew.store.Store;

/// Each [Secret]'s value for this run: from the environment, else from its file, else new and random.
final class Secrets {
    /// Nothing that a shell, a URL or a double click treats specially.
    private static final String ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

    private final DataDirectory directory;
    private final Map<Secret, String> values = new EnumMap<>(Secret.class);
    private final Map<Secret, String> sources = new EnumMap<>(Secret.class);
    private final Set<Secret> replacing = EnumSet.noneOf(Secret.class);
    private final Set<Secret> unsaved = EnumSet.noneOf(Secret.class);
    private final Set<Secret> generated = EnumSet.noneOf(Secret.class);

    Secrets(DataDirectory directory, Map<String, String> environment) throws IOException {
        this.directory = directory;
        for (Secret secret : Secret.values()) {
            Path file = directory.file(secret);
            String saved = Files.exists(file) ? Files.readString(file).strip() : null;
            String given = environment.getOrDefault(secret.variable(), "").strip();
            String value;
            if (!given.isEmpty()) {
                value = secret.checked(given, secret.variable());
            } else if (saved != null) {
                value = secret.checked(saved, file.toString());
            } else {
                value = random(secret.randomLength);
                generated.add(secret);
            }
            values.put(secret, value);
            sources.put(secret, given.isEmpty() ? file.toString() : secret.variable());
            if (!value.equals(saved)) {
                unsaved.add(secret);
                if (saved != null) {
                    replacing.add(secret);
                }
            }
        }
    }

    String get(Secret secret) {
        return requireNonNull(values.get(secret));
    }

    /// Whether it was made in this run, so that nobody knows it yet.
    boolean isNew(Secret secret) {
        return generated.contains(secret);
    }

    /// Refuses a short secret, unless the store had it already. Those are what the first start in an existing store's
    /// directory finds there, or is given where it finds none, as after a recovery or on a further gateway.
    void requireLongEnough(boolean newStore) throws IOException {
        boolean firstStart = Files.notExists(directory.shortSecrets());
        List<String> kept = PrivateFiles.linesIfAny(directory.shortSecrets());
        for (Secret secret : shortOnes()) {
            boolean old = firstStart ? !newStore && !replacing.contains(secret) : kept.contains(hash(secret));
            if (!old) {
                throw new CommandException("%s must hold at least %d characters, since a shorter secret can be guessed."
                        .formatted(sources.get(secret), Secret.SHORTEST));
            }
        }
    }

    void requireNoUsers(Store store) {
        if (store.admin().users().hasAccessKey(get(Secret.ACCESS_KEY))) {
            throw new CommandException("The root's access key is a user's too: give the root another.");
        }
    }

    private List<Secret> shortOnes() {
        return values.keySet().stream()
                .filter(secret -> secret.isTooShort(get(secret)))
                .toList();
    }

    private String hash(Secret secret) {
        return Hashing.sha256()
                .hashString(secret.key() + " " + get(secret), UTF_8)
                .toString();
    }

    /// Call once the start can no longer fail, so that a failed one changes no credentials.
    void save() throws IOException {
        for (Secret secret : unsaved) {
            Path file = directory.file(secret);
            PrivateFiles.createFolder(file.resolveSibling(""));
            PrivateFiles.write(file, get(secret) + "\n");
        }
        if (Files.notExists(directory.shortSecrets())) {
            PrivateFiles.write(
                    directory.shortSecrets(),
                    shortOnes().stream().map(secret -> hash(secret) + "\n").collect(Collectors.joining()));
        }
    }

    private static String random(int length) {
        return new SecureRandom()
                .ints(length, 0, ALPHABET.length())
                .mapToObj(i -> ALPHABET.substring(i, i + 1))
                .collect(Collectors.joining());
    }
}
