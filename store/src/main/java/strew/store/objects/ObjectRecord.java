package strew.store.objects;

import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import strew.store.Description;
import strew.store.ObjectInfo;
import strew.store.Part;
import strew.store.catalog.StoredRecord;

/// One version of an object, a marker, or one part of an upload.
///
/// @param tenant the number of the writer's, who need not be the bucket's
/// @param root wrapped under that version of the bucket's key; empty if there are no bytes
/// @param joinedParts how many parts it was joined from. They are in a row of their own, which listings never read
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
@StoredRecord(version = 1)
public record ObjectRecord(
        long size,
        long modified,
        Description description,
        int pool,
        long tenant,
        int keyVersion,
        byte[] root,
        @Nullable String uploadId,
        int joinedParts,
        Version version) {

    /// A part that the object was joined from.
    public record Joined(int number, long size, long modified, Description description) {}

    static ObjectRecord marker(long time, Version version) {
        return new ObjectRecord(0, time, new Description("", new TreeMap<>()), 0, 0, 0, new byte[0], null, 0, version);
    }

    ObjectInfo info(String key, List<Joined> parts) {
        List<Part> shown = Lists.transform(
                parts,
                part -> new Part(
                        part.number(), part.size(), Instant.ofEpochMilli(part.modified()), part.description()));
        return new ObjectInfo(
                key,
                version.id(),
                version.marker(),
                size,
                Instant.ofEpochMilli(modified),
                description,
                shown,
                uploadId);
    }

    Part part(int number) {
        return new Part(number, size, Instant.ofEpochMilli(modified), description);
    }

    ObjectRecord joinedFrom(List<Joined> joined, @Nullable String upload) {
        return new ObjectRecord(
                size, modified, description, pool, tenant, keyVersion, root, upload, joined.size(), version);
    }

    ObjectRecord at(Version place) {
        return new ObjectRecord(
                size, modified, description, pool, tenant, keyVersion, root, uploadId, joinedParts, place);
    }

    ObjectRecord describedAs(Description other) {
        return new ObjectRecord(size, modified, other, pool, tenant, keyVersion, root, uploadId, joinedParts, version);
    }

    /// Whether both name the same bytes in the same place.
    boolean sameContent(@Nullable ObjectRecord other) {
        return other != null && pool == other.pool && Arrays.equals(root, other.root);
    }
}
