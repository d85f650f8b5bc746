package strew.store.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntSupplier;
import javax.crypto.Cipher;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.runtime.Host;

/// Encrypts and authenticates a blob, with its name, for one store.
public final class Sealer {
    static final int STORE_ID_BYTES = 16;

    private static final int MAGIC = 0x73747277; // "strw"
    private static final byte VERSION = 1;
    private static final int SALT_BYTES = 32;
    private static final int STORE_ID_AT = Integer.BYTES + 1;
    private static final int HEADER_BYTES = STORE_ID_AT + STORE_ID_BYTES + Integer.BYTES + SALT_BYTES;

    /// How much longer sealing makes a blob.
    public static final int OVERHEAD = HEADER_BYTES + Ciphers.TAG_BYTES;

    private final Host host;
    private final byte[] storeId;
    private volatile List<byte[]> keys;
    private volatile int sealingKey;
    private volatile @Nullable IntSupplier pendingSwitch;
    private volatile KeyFloor floor = KeyFloor.NONE;
    private boolean followsCatalog;

    /// A key's id is its index in the list.
    Sealer(Host host, byte[] storeId, List<byte[]> keys) {
        this.host = host;
        this.storeId = storeId;
        this.keys = keys;
    }

    /// Seals under one key that is not the keyring's.
    static Sealer under(Host host, byte[] storeId, byte[] key) {
        return new Sealer(host, storeId, List.of(key));
    }

    /// Adds keys. `more` must begin with the present ones.
    void extend(List<byte[]> more) {
        pendingSwitch = null;
        keys = more;
    }

    public int sealingKey() {
        IntSupplier stored = pendingSwitch;
        if (stored != null && sealingKey < keys.size() - 1) {
            sealWith(stored.getAsInt());
        }
        return sealingKey;
    }

    /// The sealing key never falls.
    synchronized void sealWith(int keyId) {
        sealingKey = Math.max(sealingKey, Objects.checkIndex(keyId, keys.size()));
    }

    /// Until the newest key seals, asks `stored` which one does before each seal, and fails if that fails.
    void follow(IntSupplier stored) {
        pendingSwitch = stored;
    }

    public KeyFloor floor() {
        return floor;
    }

    /// The floor never falls, and nothing is sealed below it.
    public synchronized void raiseFloor(KeyFloor least) {
        sealWith(least.journal());
        floor = floor.max(least);
    }

    /// From now on the catalog alone says which key seals.
    synchronized void followCatalog() {
        followsCatalog = true;
    }

    /// Applies the floor claimed by a marker sealed under `keyId`. Once there is a catalog, only a marker under the
    /// sealing key is trusted, since the holder of another key could use it to invalidate every honest cloud.
    public synchronized void heed(int keyId, KeyFloor claimed) {
        if (!followsCatalog || keyId == sealingKey) {
            raiseFloor(claimed);
        }
    }

    public byte[] seal(String name, byte[] plain) {
        int keyId = sealingKey();
        byte[] salt = host.randomBytes(SALT_BYTES);
        byte[] sealed = ByteBuffer.allocate(plain.length + OVERHEAD)
                .putInt(MAGIC)
                .put(VERSION)
                .put(storeId)
                .putInt(keyId)
                .put(salt)
                .array();
        try {
            cipher(Cipher.ENCRYPT_MODE, keys.get(keyId), sealed, name)
                    .doFinal(plain, 0, plain.length, sealed, HEADER_BYTES);
            return sealed;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /// Whether a blob claims to be this store's.
    public boolean sameStore(byte[] sealed) throws BrokenSealException {
        return Arrays.equals(storeIdOf(sealed), storeId);
    }

    public byte[] open(String name, byte[] sealed) throws BrokenSealException {
        if (!sameStore(sealed)) {
            throw BrokenSealException.ofForeignBlob("belongs to another store");
        }
        int keyId = keyIdOf(sealed);
        if (keyId < 0 || keyId >= keys.size()) {
            throw BrokenSealException.ofForeignBlob(
                    "is sealed under a newer key, so this recovery key has been replaced");
        }
        try {
            return cipher(Cipher.DECRYPT_MODE, keys.get(keyId), sealed, name)
                    .doFinal(sealed, HEADER_BYTES, sealed.length - HEADER_BYTES);
        } catch (GeneralSecurityException _) {
            throw BrokenSealException.ofDamage();
        }
    }

    /// Opens a segment, a part of a checkpoint or an epoch's marker, unless its key is retired.
    public byte[] openJournal(String name, byte[] sealed) throws BrokenSealException {
        return openAbove(floor.journal(), name, sealed);
    }

    /// Opens a cloud's marker, unless its key is retired.
    public byte[] openMarker(String name, byte[] sealed) throws BrokenSealException {
        return openAbove(floor.markers(), name, sealed);
    }

    private byte[] openAbove(int leastKey, String name, byte[] sealed) throws BrokenSealException {
        byte[] plain = open(name, sealed);
        if (keyIdOf(sealed) < leastKey) {
            throw BrokenSealException.ofRetiredKey();
        }
        return plain;
    }

    /// Whether the keyring has a later key than the one that sealed this blob, which may still be the sealing key.
    public boolean hasNewerKeyThan(byte[] sealed) {
        return keyIdOf(sealed) < keys.size() - 1;
    }

    /// The id of the key that sealed a blob. Trust it only once the blob has opened.
    public static int keyIdOf(byte[] sealed) {
        return ByteBuffer.wrap(sealed).getInt(STORE_ID_AT + STORE_ID_BYTES);
    }

    /// Opens what this store sealed into its own catalog, which no cloud can have altered.
    public byte[] openOwn(String name, byte[] sealed) {
        try {
            return open(name, sealed);
        } catch (BrokenSealException e) {
            throw new StoreException(StoreException.Reason.DAMAGED, "A key in the catalog " + e.getMessage() + ".", e);
        }
    }

    /// The store that a blob claims to be from. Only opening it proves that.
    static byte[] storeIdOf(byte[] sealed) throws BrokenSealException {
        if (sealed.length < OVERHEAD || Ints.fromByteArray(sealed) != MAGIC) {
            throw BrokenSealException.ofDamage();
        }
        if (sealed[Integer.BYTES] != VERSION) {
            throw BrokenSealException.ofForeignBlob(
                    "has format version %d, and this strew reads version %d: use a newer strew"
                            .formatted(Byte.toUnsignedInt(sealed[Integer.BYTES]), VERSION));
        }
        return Arrays.copyOfRange(sealed, STORE_ID_AT, STORE_ID_AT + STORE_ID_BYTES);
    }

    private static Cipher cipher(int mode, byte[] key, byte[] sealed, String name) throws GeneralSecurityException {
        byte[] salt = Arrays.copyOfRange(sealed, HEADER_BYTES - SALT_BYTES, HEADER_BYTES);
        Cipher cipher = Ciphers.oneTimeGcm(mode, Ciphers.derive(key, "seal", salt));
        cipher.updateAAD(sealed, 0, HEADER_BYTES);
        cipher.updateAAD(name.getBytes(UTF_8));
        return cipher;
    }
}
