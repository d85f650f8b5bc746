package strew.codec;

import java.util.random.RandomGenerator;
import strew.codec.dispersal.Payload;
import strew.codec.dispersal.Payload.Encoding;
import strew.codec.dispersal.Scheme;
import strew.codec.dispersal.StretchedRandom;
import strew.codec.dispersal.Tag;

/// Compresses a chunk where that pays and disperses it, and undoes both with a check that no scheme can skip.
public final class ChunkCodec {
    private final Scheme scheme;

    public ChunkCodec(Scheme scheme) {
        this.scheme = scheme;
    }

    /// Gives n new shares of equal length.
    ///
    /// @param fingerprint of exactly these bytes, or the shares will not decode. It spares hashing them again.
    /// @param random secure enough for keys. It need not be fast, since it only gives seeds.
    public byte[][] encode(
            Secret secret, Fingerprint fingerprint, byte[] data, int offset, int length, RandomGenerator random) {
        Payload payload = Compression.shrink(
                Payload.of(Encoding.RAW, data, offset, length).withFingerprint(fingerprint));
        return scheme.disperse(
                secret, needsTag(payload) ? Tag.append(secret, payload) : payload, new StretchedRandom(random));
    }

    /// Gives the chunk that `ref` names, from the first k shares present.
    public byte[] decode(ChunkRef ref, Shares shares) throws BadSharesException {
        Payload rebuilt = scheme.rebuild(ref.secret(), shares);
        Payload payload = needsTag(rebuilt) ? Tag.remove(ref.secret(), rebuilt) : rebuilt;
        Payload chunk = switch (payload.encoding()) {
            case RAW -> payload;
            case ZSTD -> Compression.expand(payload, ref.length());
        };
        if (chunk.length() != ref.length() || !ref.matches(chunk.fingerprint())) {
            throw new BadSharesException("the shares hold another chunk than the recipe names");
        }
        return chunk.length() == chunk.array().length ? chunk.array() : chunk.toByteArray();
    }

    /// The fingerprint vouches for every bit of a raw payload. A zstd frame has bits that change nothing, and no
    /// cloud should get to try out altered frames on the decompressor.
    private boolean needsTag(Payload payload) {
        return payload.encoding() != Encoding.RAW && !scheme.traits().checked();
    }
}
