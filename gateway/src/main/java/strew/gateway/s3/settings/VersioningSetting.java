package strew.gateway.s3.settings;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.util.stream.Stream;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.error.S3Error;
import strew.store.Buckets;
import strew.store.VersioningSettings;

/// Whether a bucket keeps versions.
record VersioningSetting(Buckets buckets, Documents documents) implements Setting<String> {
    private static final String ROOT = "VersioningConfiguration";

    @Override
    public void get(Call call, String bucket) throws IOException {
        VersioningSettings settings = call.bucket().versioning();
        call.respond(ROOT, xml -> {
            if (settings.versioned()) {
                xml.element(
                        "Status",
                        settings.versioning() == VersioningSettings.Versioning.ENABLED ? "Enabled" : "Suspended");
            }
        });
    }

    @Override
    public void put(Call call, String bucket) throws IOException {
        VersioningSettings.Versioning versioning = documents.setting(call, ROOT, root -> {
            // The SDKs call the field MFADelete, and some write that.
            root.only("Status", "MfaDelete", "MFADelete");
            if (Stream.of("MfaDelete", "MFADelete")
                    .anyMatch(name -> root.has(name) && !"Disabled".equals(root.word(name)))) {
                throw S3Error.NOT_IMPLEMENTED.because("MFA delete is not supported. Object lock protects versions.");
            }
            return VersioningSettings.Versioning.valueOf(
                    Ascii.toUpperCase(root.oneOf("Status", "Enabled", "Suspended")));
        });
        buckets.changeVersioning(
                bucket, was -> new VersioningSettings(versioning, was.locking(), was.defaultRetention()));
    }
}
