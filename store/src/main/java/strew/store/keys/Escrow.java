package strew.store.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.codec.Threshold;
import strew.codec.dispersal.Shamir;

/// The recovery key, Shamir-shared over the clouds, so that enough of them need no key at all.
public final class Escrow {
    public static final String PREFIX = "escrow/";

    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = 4;
    public static final int BLOB_BYTES = HEADER_BYTES + RecoveryKey.BYTES;
    private static final int MAX_SUBSETS = 100_000;
    private static final Pattern NAME = Pattern.compile(PREFIX + "([0-9a-f]{16})-[0-9a-f]{16}");

    private final String name;
    private final List<String> clouds;
    private final Threshold threshold;
    private final byte[][] shares;

    /// The same key, clouds and threshold always give the same shares, so that a lost one can be written again.
    public Escrow(RecoveryKey key, List<String> clouds, int k) {
        this.clouds = clouds.stream().sorted().toList();
        this.threshold = new Threshold(k, clouds.size());
        byte[] seed = key.derive("escrow", (k + "\0" + String.join("\0", this.clouds)).getBytes(UTF_8));
        this.name = PREFIX + key.id() + "-" + HexFormat.of().formatHex(Ciphers.derive(seed, "name", new byte[0]), 0, 8);
        AtomicLong counter = new AtomicLong();
        RandomGenerator coefficients = () ->
                Longs.fromByteArray(Ciphers.derive(seed, "coefficient", Longs.toByteArray(counter.getAndIncrement())));
        this.shares = Shamir.split(key.bytes(), threshold, coefficients);
    }

    public String name() {
        return name;
    }

    public byte[] blobFor(String cloud) {
        int index = clouds.indexOf(cloud);
        return Bytes.concat(
                new byte[] {VERSION, (byte) threshold.k(), (byte) threshold.n(), (byte) index}, shares[index]);
    }

    /// Rebuilds the key from the clouds' blobs of one name, some of which may be corrupt. The key id in the name
    /// identifies the right result.
    public static @Nullable RecoveryKey join(String name, List<byte[]> blobs) {
        Map<Integer, List<byte[]>> byShape = blobs.stream()
                .filter(Escrow::wellFormed)
                .collect(Collectors.groupingBy(blob -> blob[1] << 8 | blob[2], TreeMap::new, Collectors.toList()));
        for (List<byte[]> alike : byShape.values()) {
            Threshold threshold = new Threshold(alike.getFirst()[1], alike.getFirst()[2]);
            if (alike.size() < threshold.k()) {
                continue;
            }
            for (Set<Integer> subset : Iterables.limit(
                    Sets.combinations(ContiguousSet.closedOpen(0, alike.size()), threshold.k()), MAX_SUBSETS)) {
                byte[][] shares = new byte[threshold.n()][];
                subset.stream()
                        .map(alike::get)
                        .forEach(blob -> shares[blob[3]] = Arrays.copyOfRange(blob, HEADER_BYTES, blob.length));
                if (Arrays.stream(shares).filter(Objects::nonNull).count() == threshold.k()) {
                    RecoveryKey key = new RecoveryKey(Shamir.join(threshold, shares));
                    if (name.startsWith(PREFIX + key.id() + "-")) {
                        return key;
                    }
                }
            }
        }
        return null;
    }

    /// The id of the key that a blob of this name is a share of, or null for any other name.
    public static @Nullable String keyIdOf(String name) {
        Matcher matcher = NAME.matcher(name);
        return matcher.matches() ? matcher.group(1) : null;
    }

    public static boolean wellFormed(byte[] blob) {
        return blob.length == BLOB_BYTES
                && blob[0] == VERSION
                && blob[1] >= 1
                && blob[1] <= blob[2]
                && blob[2] <= 64
                && blob[3] >= 0
                && blob[3] < blob[2];
    }
}
