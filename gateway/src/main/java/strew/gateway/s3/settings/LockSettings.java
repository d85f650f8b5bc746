package strew.gateway.s3.settings;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.call.Targets;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.LockHeaders;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.xml.XmlTree;
import strew.store.Buckets;
import strew.store.Retention;
import strew.store.VersioningSettings;

/// Object lock: a bucket's default, and a version's retention and legal hold. The store keeps the locks.
final class LockSettings {
    private static final int MOST_YEARS = 100;
    private static final int MOST_DAYS = 365 * MOST_YEARS;

    private LockSettings() {}

    record OfBucket(Buckets buckets, Documents documents) implements Setting<String> {
        private static final String ROOT = "ObjectLockConfiguration";

        @Override
        public void get(Call call, String bucket) throws IOException {
            VersioningSettings settings = call.bucket().versioning();
            if (!settings.locking()) {
                throw Settings.none(S3Error.OBJECT_LOCK_CONFIGURATION_NOT_FOUND_ERROR);
            }
            VersioningSettings.DefaultRetention rule = settings.defaultRetention();
            call.respond(ROOT, xml -> {
                xml.element("ObjectLockEnabled", "Enabled");
                if (rule != null) {
                    xml.group(
                            "Rule",
                            _ -> xml.group(
                                    "DefaultRetention",
                                    _ -> xml.element("Mode", rule.mode())
                                            .element(rule.days() > 0 ? "Days" : "Years", rule.days() + rule.years())));
                }
            });
        }

        @Override
        public void put(Call call, String bucket) throws IOException {
            Optional<VersioningSettings.DefaultRetention> rule = documents.setting(call, ROOT, root -> {
                root.only("ObjectLockEnabled", "Rule").oneOf("ObjectLockEnabled", "Enabled");
                return root.has("Rule")
                        ? Optional.of(byDefault(
                                root.one("Rule").only("DefaultRetention").one("DefaultRetention")))
                        : Optional.empty();
            });
            rule.ifPresent(call.permit().locks()::checkDefault);
            buckets.changeVersioning(bucket, was -> new VersioningSettings(was.versioning(), true, rule.orElse(null)));
        }

        private static VersioningSettings.DefaultRetention byDefault(XmlTree rule) {
            Retention.Mode mode = mode(rule.only("Mode", "Days", "Years"));
            boolean inDays = rule.has("Days");
            if (inDays == rule.has("Years")) {
                throw S3Error.MALFORMED_XML.because("A default retention needs either Days or Years.");
            }
            long period = requireNonNull(rule.number(inDays ? "Days" : "Years"));
            if (period < 1 || period > (inDays ? MOST_DAYS : MOST_YEARS)) {
                throw S3Error.INVALID_RETENTION_PERIOD.because(
                        "A default retention is from a day to " + MOST_YEARS + " years.");
            }
            return new VersioningSettings.DefaultRetention(mode, inDays ? (int) period : 0, inDays ? 0 : (int) period);
        }
    }

    record OfObject(Targets targets, Documents documents) implements Setting<ObjectName> {
        private static final String ROOT = "Retention";
        private static final String UNTIL = "RetainUntilDate";

        @Override
        public void get(Call call, ObjectName name) throws IOException {
            LockHeaders.requireLocking(call.bucket());
            Retention retention = targets.head(call, name).description().retention();
            if (retention == null) {
                throw S3Error.NO_SUCH_OBJECT_LOCK_CONFIGURATION.because("The version has no retention.");
            }
            call.respond(
                    ROOT,
                    xml -> xml.element("Mode", retention.mode())
                            .element(UNTIL, Instant.ofEpochMilli(retention.until())));
        }

        /// An empty document takes the retention off.
        @Override
        public void put(Call call, ObjectName name) throws IOException {
            Retention retention = LockHeaders.retention(documents.asHeaders(
                    call,
                    ROOT,
                    root -> root.only("Mode", UNTIL).children().isEmpty()
                            ? Map.of()
                            : Map.of(
                                    LockHeaders.MODE,
                                    mode(root).name(),
                                    LockHeaders.UNTIL,
                                    root.one(UNTIL).text().strip())));
            LockHeaders.requireLocking(call.bucket());
            LockHeaders.requireFuture(retention);
            targets.amend(call, name, object -> {
                call.permit().locks().checkChange(name, object, retention);
                return object.description().withRetention(retention);
            });
        }
    }

    record LegalHold(Targets targets, Documents documents) implements Setting<ObjectName> {
        private static final String ROOT = "LegalHold";

        @Override
        public void get(Call call, ObjectName name) throws IOException {
            LockHeaders.requireLocking(call.bucket());
            Boolean held = targets.head(call, name).description().legalHold();
            if (held == null) {
                throw S3Error.NO_SUCH_OBJECT_LOCK_CONFIGURATION.because("The version has never had a legal hold.");
            }
            call.respond(ROOT, xml -> xml.element("Status", LockHeaders.status(held)));
        }

        @Override
        public void put(Call call, ObjectName name) throws IOException {
            boolean held = requireNonNull(LockHeaders.legalHold(documents.asHeaders(
                    call,
                    ROOT,
                    root -> Map.of(LockHeaders.HOLD, root.only("Status").oneOf("Status", "ON", "OFF")))));
            LockHeaders.requireLocking(call.bucket());
            targets.amend(call, name, object -> object.description().withLegalHold(held));
        }
    }

    private static Retention.Mode mode(XmlTree parent) {
        return Retention.Mode.valueOf(parent.oneOf("Mode", "GOVERNANCE", "COMPLIANCE"));
    }
}
