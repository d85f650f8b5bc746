package strew.store;

/// Receives a long job's progress. It may be called from any thread, and may throw to stop the job.
public interface Progress {
    Progress NONE = (_, _, _) -> {};

    /// The job is at `done` of `total` in a step such as "reading packs". A total of 0 is unknown.
    void step(String step, long done, long total);

    /// Before the job downloads packs: about how many bytes it will fetch from remote clouds.
    default void estimate(long downloadBytes) {}

    /// The job's report as far as it goes, in case it does not end.
    default void found(Object soFar) {}
}
