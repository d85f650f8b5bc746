package strew.cloud;

/// One result of checking a cloud, as a sentence for its owner.
public record Finding(Level level, String text) {
    public enum Level {
        OK,
        /// The check was not allowed, or not able, to look.
        UNKNOWN,
        /// The cloud works today, but a setting will cost money, or keep blobs from being deleted.
        WARNING,
        /// The cloud cannot be used as it is, or would lose blobs.
        PROBLEM
    }
}
