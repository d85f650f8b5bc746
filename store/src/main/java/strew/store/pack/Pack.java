package strew.store.pack;

import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.codec.ChunkKind;
import strew.store.catalog.StoredRecord;
import strew.store.clouds.StoredBlob;
import strew.store.keys.Keyring;

/// A pack's record.
///
/// @param length of each of its blobs
/// @param tailLength how much of that is the table and its footer
/// @param created in milliseconds since 1970
/// @param retired when collection retired it, or 0
/// @param keyId the key of its blobs' MACs
/// @param held bit i is set if cloud i is believed to hold its blob
@StoredRecord(version = 2)
public record Pack(
        PackId id,
        int pool,
        ChunkKind kind,
        int length,
        int tailLength,
        int chunks,
        long created,
        long retired,
        int keyId,
        long held,
        List<Blob> blobs) {

    /// One cloud's blob: a checksum that the cloud cannot forge, and the provider's own, or "".
    ///
    /// @param version known only on a cloud with locks
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    public record Blob(
            byte[] mac, String checksum, @Nullable Version version) {
        public Blob(byte[] mac, String checksum) {
            this(mac, checksum, null);
        }

        public @Nullable String versionId() {
            return version == null ? null : version.id();
        }

        /// At least until then, in milliseconds since 1970. Renewals show in [LockState] instead.
        public long lockedUntil() {
            return version == null ? 0 : version.lockedUntil();
        }
    }

    /// The provider's id for a blob, and the end of its lock or 0.
    public record Version(String id, long lockedUntil) {}

    public boolean live() {
        return retired == 0;
    }

    public boolean heldBy(int cloud) {
        return (held >>> cloud & 1) != 0;
    }

    public int holders() {
        return Long.bitCount(held);
    }

    public boolean whole() {
        return holders() == blobs.size();
    }

    public Pack without(int cloud) {
        return new Pack(
                id, pool, kind, length, tailLength, chunks, created, retired, keyId, held & ~(1L << cloud), blobs);
    }

    public Pack with(int cloud, StoredBlob stored) {
        String known = stored.version();
        return with(cloud, stored.checksum(), known == null ? null : new Version(known, stored.lockedUntil()), true);
    }

    /// Changes only the date of a blob whose version is known.
    public Pack lockedUntil(int cloud, long date) {
        Blob blob = blobs.get(cloud);
        String known = blob.versionId();
        return known == null ? this : with(cloud, blob.checksum(), new Version(known, date), heldBy(cloud));
    }

    private Pack with(int cloud, String checksum, @Nullable Version version, boolean holds) {
        List<Blob> changed = new ArrayList<>(blobs);
        changed.set(cloud, new Blob(blobs.get(cloud).mac(), checksum, version));
        return new Pack(
                id,
                pool,
                kind,
                length,
                tailLength,
                chunks,
                created,
                retired,
                keyId,
                holds ? held | 1L << cloud : held,
                changed);
    }

    public Pack retiredAt(Instant time) {
        return new Pack(id, pool, kind, length, tailLength, chunks, created, time.toEpochMilli(), keyId, held, blobs);
    }

    /// Whether these are the very bytes of blob `cloud`.
    public boolean matches(Keyring keyring, int cloud, byte[] blob) {
        return blob.length == length
                && MessageDigest.isEqual(
                        blobs.get(cloud).mac(), keyring.mac(keyId, id.name(), cloud, BlobContent.of(blob)));
    }
}
