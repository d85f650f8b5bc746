package strew.gateway.s3.settings;

import strew.gateway.s3.protocol.StrictJson;
import strew.store.Buckets;

/// An option that changes nothing here. A bucket still keeps it, since tools such as Terraform read back what they put,
/// and wait or report a difference until it matches.
///
/// @param name of the setting that holds it, unless it has its default
record InertOption(String name, String byDefault) {
    static final InertOption ACCELERATION = new InertOption("acceleration", "");
    static final InertOption BLOCKED_ENCRYPTION = new InertOption("blocked-encryption", "");
    static final InertOption BUCKET_KEY = new InertOption("bucket-key", "false");

    record Stored(String value) {}

    String get(Buckets buckets, String bucket) {
        String stored = buckets.setting(bucket, name);
        return stored == null
                ? byDefault
                : StrictJson.load(stored, Stored.class).value();
    }

    void set(Buckets buckets, String bucket, String value) {
        buckets.changeSetting(bucket, name, _ -> value.equals(byDefault) ? null : StrictJson.store(new Stored(value)));
    }
}
