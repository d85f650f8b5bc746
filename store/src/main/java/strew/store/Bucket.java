package strew.store;

import java.time.Instant;
/// A bucket, and the pool that holds its data.
///
/// @param tenant whose quota it counts against

public record Bucket(
        String name, String owner, String tenant, String pool, Instant created, VersioningSettings versioning) {}
