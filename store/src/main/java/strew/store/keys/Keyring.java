package strew.store.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableList;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntSupplier;
import javax.crypto.Cipher;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.codec.ChunkId;
import strew.codec.Secret;
import strew.keyservice.EmbeddedKeySource;
import strew.keyservice.KeySource;
import strew.keyservice.enclave.Provision;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.runtime.Host;

/// The store's own keys. They leave memory only wrapped under the recovery key.
public final class Keyring {
    private static final int KEY_BYTES = 32;
    private static final int MAC_STEP = 64 * 1024;

    /// @param firstKey the key with which a rescue began the lineage, and null if there was none or in version 1
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    @StoredRecord(version = 2)
    record Stored(
            List<byte[]> keys,
            byte[] deduplicationSecret,
            @Nullable Integer firstKey) {}

    private final Host host;
    private final byte[] storeId;
    private volatile Stored stored;
    private final Sealer sealer;

    private Keyring(Host host, byte[] storeId, Stored stored) {
        this.host = host;
        this.storeId = storeId;
        this.stored = stored;
        this.sealer = new Sealer(host, storeId, stored.keys());
        Integer first = stored.firstKey();
        if (first != null) {
            sealer.raiseFloor(new KeyFloor(first, first));
        }
    }

    /// The keyring of a new store.
    public static Keyring create(Host host) {
        Stored stored = new Stored(List.of(host.randomBytes(KEY_BYTES)), host.randomBytes(KeySource.BYTES), null);
        return new Keyring(host, host.randomBytes(Sealer.STORE_ID_BYTES), stored);
    }

    public static Keyring unwrap(Host host, RecoveryKey key, byte[] wrapped) throws BrokenSealException {
        byte[] storeId = Sealer.storeIdOf(wrapped);
        byte[] plain = key.sealer(host, storeId).open(key.keyringName(), wrapped);
        return new Keyring(host, storeId, Records.decode(plain, Stored.class));
    }

    public byte[] wrap(RecoveryKey key) {
        return key.sealer(host, storeId).seal(key.keyringName(), Records.encode(stored));
    }

    public String storeId() {
        return HexFormat.of().formatHex(storeId);
    }

    byte[] storeIdBytes() {
        return storeId;
    }

    public Sealer sealer() {
        return sealer;
    }

    public KeySource embeddedKeySource() {
        return new EmbeddedKeySource(stored.deduplicationSecret());
    }

    /// What an enclave forms its secret from: the store's half, or else the whole embedded secret.
    public Provision provision(boolean imported) {
        byte[] secret = stored.deduplicationSecret();
        return imported
                ? Provision.imported(secret)
                : Provision.half(Ciphers.derive(secret, "enclave half", new byte[0]));
    }

    /// Derived, so that the catalog does not hold it.
    public byte[] chunkerSeed(byte[] salt) {
        return Ciphers.derive(stored.deduplicationSecret(), "chunker seed", salt);
    }

    /// A manifest holds only fingerprints. Its block's secret still takes the key source.
    public Secret manifestSecret(ChunkId block) {
        ByteBuffer id = ByteBuffer.allocate(ChunkId.BYTES);
        block.write(id);
        return Secret.of(Ciphers.derive(stored.deduplicationSecret(), "manifest", id.array()));
    }

    /// Makes a tenant's shares unlike any other's. No read needs it.
    public byte[] tenantKey(int pool, long tenant) {
        return Ciphers.derive(
                stored.deduplicationSecret(),
                "tenant",
                ByteBuffer.allocate(Integer.BYTES + Long.BYTES)
                        .putInt(pool)
                        .putLong(tenant)
                        .array());
    }

    /// Keyed, so that the catalog's hints confirm no guess, and nobody can choose one.
    public HashFunction hintHash() {
        ByteBuffer key = ByteBuffer.wrap(Ciphers.derive(stored.deduplicationSecret(), "hint", new byte[0]));
        return Hashing.sipHash24(key.getLong(), key.getLong());
    }

    public int currentKeyId() {
        return sealer.sealingKey();
    }

    public int newestKeyId() {
        return stored.keys().size() - 1;
    }

    /// A copy with one more key, which changes nothing until it is adopted.
    public Keyring withNewKey() {
        return withNewKey(stored.firstKey());
    }

    /// A copy with one more key, which believes no marker or journal under the others, whatever the clouds say.
    public Keyring forNewLineage() {
        return withNewKey(stored.keys().size());
    }

    private Keyring withNewKey(@Nullable Integer firstKey) {
        List<byte[]> keys = ImmutableList.<byte[]>builder()
                .addAll(stored.keys())
                .add(host.randomBytes(KEY_BYTES))
                .build();
        return new Keyring(host, storeId, new Stored(keys, stored.deduplicationSecret(), firstKey));
    }

    public void adopt(Keyring longer) {
        stored = longer.stored;
        sealer.extend(stored.keys());
    }

    /// Takes the sealing key from the catalog. The first key seals until then.
    public void sealWith(int keyId) {
        sealer.sealWith(keyId);
        sealer.followCatalog();
    }

    /// Has each seal ask `storedKey` which key to use, so that the key changes at the very commit that says so.
    public void sealAsStored(IntSupplier storedKey) {
        sealer.follow(storedKey);
    }

    /// A checksum that no cloud can forge: the GCM tag of the blob, under a key for that blob alone.
    ///
    /// A cloud may have other bytes checked under that key, but no tag ever leaves the gateway unsealed.
    public byte[] mac(int keyId, String name, int index, BlobContent content) {
        byte[] context = Bytes.concat(Ints.toByteArray(index), name.getBytes(UTF_8));
        try {
            Cipher gcm = Ciphers.oneTimeGcm(
                    Cipher.ENCRYPT_MODE, Ciphers.derive(stored.keys().get(keyId), "mac", context));
            // Encrypts into a scratch buffer, which streams. As associated data, the JDK would buffer the blob whole.
            byte[] scratch = new byte[Math.min(content.length(), MAC_STEP) + 2 * Ciphers.TAG_BYTES];
            for (byte[] piece : content.pieces()) {
                for (int at = 0; at < piece.length; at += MAC_STEP) {
                    gcm.update(piece, at, Math.min(MAC_STEP, piece.length - at), scratch);
                }
            }
            byte[] end = gcm.doFinal();
            return Arrays.copyOfRange(end, end.length - Ciphers.TAG_BYTES, end.length);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
