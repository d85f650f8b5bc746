package strew.store;

import java.util.List;
import java.util.SortedMap;

/// Multipart uploads. A call fails with `NO_SUCH_UPLOAD` unless the id is of an open upload of that bucket and key.
public interface Uploads {
    /// The parts that make the object, by number and in order, and its metadata.
    record Assembly(List<Integer> numbers, Description description) {}

    /// Checks a completion against the parts that are there. May be called more than once.
    @FunctionalInterface
    interface Assembler {
        /// Refuses by throwing any unchecked exception, which reaches the store's caller as it is.
        Assembly assemble(Upload upload, SortedMap<Integer, Part> parts);
    }

    /// Begins an upload. The store keeps the attributes as they are.
    Upload create(String bucket, String key, SortedMap<String, String> attributes);

    Upload get(String bucket, String key, String id);

    /// Makes a draft from [StoredObjects#write] a part, in place of any with that number.
    Part putPart(Draft draft, String key, String id, int number, Description description);

    /// Lists up to `max` parts whose numbers follow `after`.
    List<Part> parts(String bucket, String key, String id, int after, int max);

    /// Joins parts into the object, without moving their data, and ends the upload.
    ObjectInfo complete(
            String bucket, String key, String id, String tenant, Assembler assembler, Precondition precondition);

    void abort(String bucket, String key, String id);

    /// Lists open uploads by key, then by id.
    ///
    /// @param afterId unless empty, the page begins with the uploads of the key `query.after()` that follow this id
    Listing<Upload> list(String bucket, ListQuery query, String afterId);
}
