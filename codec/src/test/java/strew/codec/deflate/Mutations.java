package strew.codec.deflate;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Random;

/// Damage of the kinds that files meet.
final class Mutations {
    private Mutations() {}

    static byte[] apply(Random random, byte[] bytes, int count) {
        byte[] result = bytes.clone();
        for (int i = 0; i < count && result.length > 0; i++) {
            int at = random.nextInt(random.nextInt(8) == 0 ? Math.min(80, result.length) : result.length);
            int length = Math.min(result.length - at, 1 + random.nextInt(1 << random.nextInt(13)));
            byte[] noise = new byte[length];
            random.nextBytes(noise);
            int from = random.nextInt(result.length - length + 1);
            switch (random.nextInt(8)) {
                case 0 -> result = replace(result, at, 0, noise);
                case 1 -> result = replace(result, at, length, new byte[0]);
                case 2 -> result = replace(result, at, length, Arrays.copyOfRange(result, from, from + length));
                case 3 -> Arrays.fill(result, at, at + length, random.nextBoolean() ? 0 : noise[0]);
                case 4 -> result = Arrays.copyOf(result, Math.max(at, result.length - length));
                case 5 -> result = replace(result, at, 0, magic(random, noise[0]));
                default -> result[at] ^= (byte) (1 << random.nextInt(8));
            }
        }
        return result;
    }

    private static byte[] magic(Random random, byte flags) {
        return random.nextBoolean()
                ? new byte[] {0x1f, (byte) 0x8b, 8, (byte) (flags & 0x1f)}
                : new byte[] {'P', 'K', 3, 4, 20, 0, 0, 0, 8, 0};
    }

    private static byte[] replace(byte[] bytes, int at, int length, byte[] with) {
        var out = new ByteArrayOutputStream();
        out.write(bytes, 0, at);
        out.writeBytes(with);
        out.write(bytes, at + length, bytes.length - at - length);
        return out.toByteArray();
    }
}
