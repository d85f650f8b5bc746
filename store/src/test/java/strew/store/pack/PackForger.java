package strew.store.pack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import strew.cloud.BlobContent;
import strew.codec.Secret;
import strew.codec.Threshold;
import strew.codec.dispersal.Payload;
import strew.codec.dispersal.Schemes;
import strew.store.keys.Keyring;
import strew.store.pool.Pool;

/// Alters a pack's blobs as the holder of a store's first key can.
public final class PackForger {
    private PackForger() {}

    /// Each cloud's blob, of that length, of a pack whose table lists no chunk.
    public static byte[][] empty(Keyring keyring, Threshold threshold, String name, int length) {
        byte[][] table = disperse(keyring, threshold, name + "#table", Zstd.compress(new byte[] {1}));
        byte[][] footer = disperse(keyring, threshold, name + "#footer", Ints.toByteArray(table[0].length));
        byte[][] blobs = new byte[table.length][];
        Arrays.setAll(
                blobs, i -> Bytes.concat(new byte[length - table[i].length - footer[i].length], table[i], footer[i]));
        return blobs;
    }

    private static byte[][] disperse(Keyring keyring, Threshold threshold, String name, byte[] plain) {
        return Schemes.named(Pool.METADATA_SCHEME, threshold)
                .disperse(
                        Secret.of(Hashing.sha256().hashString(name, UTF_8).asBytes()),
                        Payload.raw(keyring.sealer().seal(name, plain)),
                        new Random(0));
    }

    /// Other bytes of that length. The MAC is linear, so among 256 bits there are some whose flips put it right.
    public static byte[] withTheSameMac(Keyring keyring, String name, int cloud, byte[] blob, int length) {
        record Flips(BigInteger change, BigInteger bits) {}
        Function<byte[], BigInteger> mac =
                bytes -> new BigInteger(1, keyring.mac(0, name, cloud, BlobContent.of(bytes)));
        byte[] start = flip(Arrays.copyOf(blob, length), BigInteger.ONE.shiftLeft(256));
        Map<Integer, Flips> basis = new HashMap<>();
        UnaryOperator<Flips> reduce = flips -> {
            for (Flips known; (known = basis.get(flips.change().bitLength())) != null; ) {
                flips = new Flips(
                        flips.change().xor(known.change()), flips.bits().xor(known.bits()));
            }
            return flips;
        };
        for (int bit = 0; bit < 256; bit++) {
            BigInteger bits = BigInteger.ONE.shiftLeft(bit);
            Flips flips = reduce.apply(new Flips(mac.apply(start).xor(mac.apply(flip(start, bits))), bits));
            if (flips.change().signum() != 0) {
                basis.put(flips.change().bitLength(), flips);
            }
        }
        byte[] forged = flip(
                start,
                reduce.apply(new Flips(mac.apply(start).xor(mac.apply(blob)), BigInteger.ZERO))
                        .bits());
        assertThat(mac.apply(forged)).isEqualTo(mac.apply(blob));
        return forged;
    }

    private static byte[] flip(byte[] blob, BigInteger bits) {
        byte[] flipped = blob.clone();
        for (int bit = 0; bit < bits.bitLength(); bit++) {
            flipped[bit / 8] ^= (byte) (bits.testBit(bit) ? 1 << bit % 8 : 0);
        }
        return flipped;
    }
}
