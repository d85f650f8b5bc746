package strew.codec.dispersal;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import strew.codec.Threshold;
import strew.codec.dispersal.Keystream.Algorithm;

/// Finds a scheme by its name.
public final class Schemes {
    public static final String DEFAULT = "keyed-caont-rs";

    /// Those that a pool may use: the keyed ones, the keyless ones with a cipher, and secret sharing.
    public static final List<String> NAMES = List.of(
            DEFAULT,
            "reed-basic",
            "reed-enhanced",
            "aes-rs",
            "chacha-rs",
            "caont-rs",
            "caont-rs-rivest",
            "aont-rs",
            "ssms",
            "shamir",
            "ramp",
            "secure-raid");

    /// Those that hide nothing, for comparison only.
    public static final List<String> BASELINES = List.of("ida", "reed-solomon");

    /// The smallest z that hides anything. The largest, k − 1, costs as much as `shamir`.
    public static final int DEFAULT_Z = 1;

    private Schemes() {}

    /// Whether the scheme has the parameter z: how many shares together must tell nothing.
    public static boolean takesZ(String name) {
        return name.equals("ramp") || name.equals("secure-raid");
    }

    public static Scheme named(String name, Threshold threshold) {
        return named(name, threshold, null);
    }

    /// One of [#NAMES].
    ///
    /// @param z null for the default, and for a scheme that has none
    /// @throws IllegalArgumentException if there is no such scheme, or it would hide nothing
    public static Scheme named(String name, Threshold threshold, @Nullable Integer z) {
        Scheme scheme = switch (name) {
            case DEFAULT -> new KeyedCaontRs(name, threshold);
            case "reed-basic" -> new ReedBasic(name, threshold);
            case "reed-enhanced" -> new ReedEnhanced(name, threshold);
            case "aes-rs" -> new CipherRs(name, threshold, Algorithm.AES);
            case "chacha-rs" -> new CipherRs(name, threshold, Algorithm.CHACHA);
            case "caont-rs" -> new CaontRs(name, threshold, false);
            case "caont-rs-rivest" -> new AontRs(name, threshold, true);
            case "aont-rs" -> new AontRs(name, threshold, false);
            case "ssms" -> new Ssms(name, threshold);
            case "shamir" -> new SharingScheme(name, Shamir.sharing(threshold));
            case "ramp" -> new SharingScheme(name, new Ramp(threshold, checkedZ(name, threshold, z)));
            case "secure-raid" -> new SharingScheme(name, new SecureRaid(threshold, checkedZ(name, threshold, z)));
            default -> throw unknown(name);
        };
        if (z != null && !takesZ(name)) {
            throw new IllegalArgumentException(name + " takes no z, which is for ramp and secure-raid");
        }
        if (scheme.traits().hiddenFrom() == 0) {
            throw needsTwo(name);
        }
        return scheme;
    }

    /// One of [#BASELINES].
    public static Scheme baseline(String name, Threshold threshold) {
        return switch (name) {
            case "ida" -> new SharingScheme(name, new Ramp(threshold, 0));
            case "reed-solomon" -> new SharingScheme(name, new SecureRaid(threshold, 0));
            default -> throw new IllegalArgumentException("there is no baseline \"" + name + "\"");
        };
    }

    private static int checkedZ(String name, Threshold threshold, @Nullable Integer given) {
        int z = Objects.requireNonNullElse(given, DEFAULT_Z);
        if (threshold.k() == 1) {
            throw needsTwo(name);
        }
        if (z < 1 || z >= threshold.k()) {
            throw new IllegalArgumentException("%s needs a z from 1 to %d, which is one less than k, but z is %d"
                    .formatted(name, threshold.k() - 1, z));
        }
        return z;
    }

    private static IllegalArgumentException needsTwo(String name) {
        return new IllegalArgumentException(
                name + " needs a k of 2 or more: it has no key, so with k = 1 each cloud could read everything");
    }

    private static IllegalArgumentException unknown(String name) {
        String problem = BASELINES.contains(name)
                ? name + " hides nothing, so it is only for benchmarks"
                : "there is no scheme \"" + name + "\"";
        return new IllegalArgumentException(problem + "; the schemes are: " + String.join(", ", NAMES));
    }
}
