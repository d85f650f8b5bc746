package strew.store;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The alarms that far more than is usual has been deleted or overwritten. Every gateway sees the same ones.
public interface DeletionAlarms {
    /// What a bucket has lost, or what collection has dropped from history early.
    ///
    /// @param bucket empty for a collection
    /// @param at when it began. A rewind to this time undoes it
    /// @param by who made the first removal, if that is known
    /// @param held how many objects the bucket held at that time, and `heldBytes` their size
    /// @param nameTaken whether the bucket has been removed, and another has its name
    record Alarm(
            String bucket,
            Instant at,
            @Nullable String by,
            long objects,
            long bytes,
            long held,
            long heldBytes,
            boolean nameTaken) {}

    /// The earliest first. Answers during an outage too.
    List<Alarm> standing();

    /// Ends the alarm of a bucket, or with an empty name that of collection. Fails with `NOT_FOUND` if there is
    /// none.
    void dismiss(String bucket);
}
