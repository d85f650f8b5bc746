package strew.store;

import org.jspecify.annotations.Nullable;
/// A request to delete a key, which leaves a delete marker if the bucket has versions, or to delete one version
/// permanently.
///
/// @param precondition is given the version that is named, or else the current one

public record Deletion(String key, @Nullable String version, boolean bypassGovernance, Precondition precondition) {
    /// The result of one deletion.
    public sealed interface Outcome {}

    /// It is gone, or was not there.
    ///
    /// @param version the one that was named, or the marker that was made
    /// @param marker whether that is a marker
    public record Done(@Nullable String version, boolean marker) implements Outcome {}

    /// Nothing changed. The cause is what the precondition threw, or a `LOCKED`.
    public record Refused(RuntimeException cause) implements Outcome {}

    public static Deletion of(String key) {
        return new Deletion(key, null, false, Precondition.NONE);
    }
}
