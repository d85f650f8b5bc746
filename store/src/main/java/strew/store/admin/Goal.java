package strew.store.admin;

/// What a change is meant to achieve. The store uses it to work out the outcome when the caller could not record one.
///
/// @param subject the bucket or the cloud, if the kind has one
/// @param target the pool of a move, or the generation that a replacement gives its cloud, which the store fills in
public record Goal(Kind kind, String subject, String target) {
    public static final Goal TRANSACTION = new Goal(Kind.TRANSACTION, "", "");

    /// All but the first are jobs. The names are stored.
    public enum Kind {
        /// The first commit is the whole change.
        TRANSACTION,
        /// A scrub, a collection or a rewind, which is not resumed after a failure.
        MAINTENANCE,
        MOVE,
        REKEY,
        PUBLISH,
        UNPUBLISH,
        REPLACE_CLOUD,
        /// Takes effect in the key's file, which only the job itself writes.
        REPLACE_KEY,
        RETIRE_KEYS
    }

    public static Goal of(Kind kind, String subject) {
        return new Goal(kind, subject, "");
    }
}
