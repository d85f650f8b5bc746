package strew.codec;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/// The 32 bytes that find and open one chunk. Never printed, and compared in constant time.
public final class Secret {
    static final int BYTES = Sha256.BYTES;

    private static final byte SEVERAL_CHUNKS = 2;

    private final byte[] bytes;

    private Secret(byte[] bytes) {
        this.bytes = bytes;
    }

    /// `HMAC(K, kind ‖ f ‖ scope)`, where `K` is the 32 bytes of `keys` at `offset`.
    ///
    /// @param scope empty, unless the pool keeps tenants apart
    public static Secret derive(byte[] keys, int offset, ChunkKind kind, Fingerprint f, byte[] scope) {
        return derive(keys, offset, kind.code, f, scope);
    }

    /// A block's secret. One of several chunks has a kind of its own, so no chunk's bytes can pass for its manifest.
    public static Secret derive(byte[] keys, int offset, Manifest manifest, byte[] scope) {
        return derive(
                keys,
                offset,
                manifest.size() == 1 ? ChunkKind.DATA.code : SEVERAL_CHUNKS,
                manifest.fingerprint(),
                scope);
    }

    private static Secret derive(byte[] keys, int offset, byte kind, Fingerprint f, byte[] scope) {
        Mac mac = Sha256.hmac(keys, offset);
        mac.update(kind);
        f.feed(mac);
        return new Secret(mac.doFinal(scope));
    }

    public static Secret of(byte[] bytes) {
        if (bytes.length != BYTES) {
            throw new IllegalArgumentException("a secret has " + BYTES + " bytes, not " + bytes.length);
        }
        return new Secret(bytes.clone());
    }

    public ChunkId id() {
        return new ChunkId(Sha256.hash(bytes, 0, BYTES));
    }

    /// A new HMAC-SHA-256 under this secret, for one thread. Schemes use the secret through it and never see it.
    public Mac newMac() {
        return Sha256.hmac(bytes, 0);
    }

    static Secret read(ByteBuffer in) {
        byte[] bytes = new byte[BYTES];
        in.get(bytes);
        return new Secret(bytes);
    }

    void write(ByteBuffer out) {
        out.put(bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Secret that && MessageDigest.isEqual(bytes, that.bytes);
    }

    /// Taken from the id, since hash codes end up in logs.
    @Override
    public int hashCode() {
        return id().hashCode();
    }

    @Override
    public String toString() {
        return "Secret[hidden]";
    }
}
