package strew.gateway.monitor;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/// A job that was asked for.
///
/// @param work its kind, and its cloud or bucket if it has one: a later job with the same work clears a failure if it
///     succeeds
/// @param ended null while it runs
/// @param failure why it failed, or null if it runs, has succeeded or was cancelled
/// @param succeeded whether it ended well
public record JobSummary(
        String work, @Nullable Instant ended, @Nullable String failure, boolean succeeded) {}
