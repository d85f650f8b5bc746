package strew.gateway.s3.settings;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.primitives.Booleans;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.IsoTime;
import strew.gateway.s3.protocol.S3Limits;
import strew.gateway.s3.protocol.StrictJson;
import strew.gateway.s3.protocol.Tags;
import strew.gateway.s3.xml.XmlTree;
import strew.gateway.s3.xml.XmlWriter;
import strew.store.Buckets;
import strew.store.LifecycleRule;

/// A bucket's lifecycle rules, as S3 writes them. The store applies them.
record LifecycleSetting(Buckets buckets, Documents documents) implements Setting<String> {
    private static final String ROOT = "LifecycleConfiguration";
    static final String EXPIRATION = "Expiration";
    static final String LONE_MARKERS = "ExpiredObjectDeleteMarker";
    static final String NONCURRENT = "NoncurrentVersionExpiration";
    static final String NONCURRENT_DAYS = "NoncurrentDays";
    static final String KEPT = "NewerNoncurrentVersions";
    static final String ABORT = "AbortIncompleteMultipartUpload";
    static final String UPLOAD_DAYS = "DaysAfterInitiation";
    static final String LARGER = "ObjectSizeGreaterThan";
    static final String SMALLER = "ObjectSizeLessThan";
    private static final String MINIMUM_SIZE = "x-amz-transition-default-minimum-object-size";
    private static final List<String> MINIMUM_SIZES = List.of("all_storage_classes_128K", "varies_by_storage_class");
    private static final int MOST_RULES = 1000;
    private static final int LONGEST_ID = 255;
    private static final int MOST_KEPT = 100;

    /// The parts of a PUT that affect no rule, kept so that a GET can repeat them. It is committed after the rules, and
    /// is harmless if a crash leaves it with other rules.
    ///
    /// @param rules by their ids
    record Form(String minimumSize, Map<String, LifecycleWriter.Spelling> rules) {
        static final String SETTING = "lifecycle-form";
        static final Form DEFAULT = new Form(MINIMUM_SIZES.getFirst(), Map.of());
    }

    @Override
    public void get(Call call, String bucket) throws IOException {
        List<LifecycleRule> rules = buckets.lifecycle(bucket);
        if (rules.isEmpty()) {
            throw Settings.none(S3Error.NO_SUCH_LIFECYCLE_CONFIGURATION);
        }
        String stored = buckets.setting(bucket, Form.SETTING);
        Form form = stored == null ? Form.DEFAULT : StrictJson.load(stored, Form.class);
        call.responseHeaders().set(MINIMUM_SIZE, form.minimumSize());
        call.stream(ROOT, xml -> {
            for (LifecycleRule rule : rules) {
                xml.group(
                        "Rule", _ -> new LifecycleWriter(xml, rule, form.rules().get(rule.id())).write());
            }
        });
    }

    @Override
    public void put(Call call, String bucket) throws IOException {
        String minimumSize = requireNonNullElse(call.request().header(MINIMUM_SIZE), Form.DEFAULT.minimumSize());
        if (!MINIMUM_SIZES.contains(minimumSize)) {
            throw S3Error.INVALID_ARGUMENT.because(
                    MINIMUM_SIZE + " must be " + String.join(" or ", MINIMUM_SIZES) + ".");
        }
        var spellings = new TreeMap<String, LifecycleWriter.Spelling>();
        List<LifecycleRule> rules = documents.setting(call, ROOT, root -> {
            var read = new ArrayList<LifecycleRule>();
            for (XmlTree xml : root.only("Rule").children()) {
                read.add(rule(xml));
                spellings.put(read.getLast().id(), LifecycleWriter.Spelling.of(xml));
            }
            return read;
        });
        if (rules.isEmpty() || rules.size() > MOST_RULES) {
            throw S3Error.MALFORMED_XML.because("A lifecycle has from 1 to " + MOST_RULES + " rules.");
        }
        if (rules.stream().map(LifecycleRule::id).distinct().count() < rules.size()) {
            throw S3Error.INVALID_ARGUMENT.because("Each rule needs an ID of its own.");
        }
        buckets.setLifecycle(bucket, rules);
        String form = StrictJson.store(new Form(minimumSize, spellings));
        buckets.changeSetting(bucket, Form.SETTING, _ -> form);
        call.responseHeaders().set(MINIMUM_SIZE, minimumSize);
    }

    @Override
    public void delete(Call call, String bucket) {
        buckets.setLifecycle(bucket, List.of());
        buckets.changeSetting(bucket, Form.SETTING, _ -> null);
    }

    private static LifecycleRule rule(XmlTree xml) {
        if (xml.has("Transition") || xml.has("NoncurrentVersionTransition")) {
            throw S3Error.NOT_IMPLEMENTED.because("Transitions are not supported: there is one storage class.");
        }
        xml.only("ID", "Status", "Prefix", "Filter", EXPIRATION, NONCURRENT, ABORT);
        String id = Strings.nullToEmpty(xml.word("ID"));
        if (id.length() > LONGEST_ID || XmlWriter.FORBIDDEN.matchesAnyOf(id)) {
            throw S3Error.INVALID_ARGUMENT.because(
                    "A rule's ID has up to " + LONGEST_ID + " characters, none a control character.");
        }
        XmlTree expiration = xml.orEmpty(EXPIRATION).only("Days", "Date", LONE_MARKERS);
        XmlTree noncurrent = xml.orEmpty(NONCURRENT).only(NONCURRENT_DAYS, KEPT);
        var rule = new LifecycleRule(
                id.isEmpty() ? UUID.randomUUID().toString() : id,
                xml.oneOf("Status", "Enabled", "Disabled").equals("Enabled"),
                filter(xml),
                count(expiration, "Days", Integer.MAX_VALUE),
                date(expiration.word("Date")),
                expiration.flag(LONE_MARKERS),
                count(noncurrent, NONCURRENT_DAYS, Integer.MAX_VALUE),
                count(noncurrent, KEPT, MOST_KEPT),
                count(xml.orEmpty(ABORT).only(UPLOAD_DAYS), UPLOAD_DAYS, Integer.MAX_VALUE));
        check(rule);
        return rule;
    }

    private static void check(LifecycleRule rule) {
        int expirations = Booleans.countTrue(rule.days() > 0, rule.date() != null, rule.loneMarkers());
        if (expirations > 1) {
            throw S3Error.MALFORMED_XML.because("An Expiration has one of Days, Date and " + LONE_MARKERS + ".");
        }
        if (rule.keptVersions() > 0 && rule.noncurrentDays() == 0) {
            throw S3Error.MALFORMED_XML.because(KEPT + " needs " + NONCURRENT_DAYS + ".");
        }
        if (expirations == 0 && rule.noncurrentDays() == 0 && rule.uploadDays() == 0) {
            throw S3Error.INVALID_REQUEST.because("A rule needs something to do.");
        }
        if ((rule.loneMarkers() || rule.uploadDays() > 0) && !rule.filter().onlyByPrefix()) {
            throw S3Error.INVALID_REQUEST.because("A rule on markers or uploads cannot filter by tags or sizes.");
        }
    }

    /// Requires a filter, even an empty one, since one that was left out by mistake would expire the whole bucket.
    private static LifecycleRule.Filter filter(XmlTree rule) {
        boolean bare = rule.has("Prefix");
        if (bare == rule.has("Filter")) {
            throw S3Error.MALFORMED_XML.because("A rule needs either a Filter, which may be empty, or a Prefix.");
        }
        XmlTree terms = bare ? rule : rule.one("Filter");
        if (!bare && terms.children().size() > 1) {
            throw S3Error.MALFORMED_XML.because("A Filter holds one element. Put several inside an And.");
        }
        if (!bare) {
            terms = (terms.has("And") ? terms.one("And") : terms).only("Prefix", "Tag", LARGER, SMALLER);
        }
        Long larger = terms.number(LARGER);
        Long smaller = terms.number(SMALLER);
        String prefix = terms.orEmpty("Prefix").only().text();
        if (requireNonNullElse(larger, 0L) < 0 || (smaller != null && smaller <= requireNonNullElse(larger, 0L))) {
            throw S3Error.INVALID_ARGUMENT.because("A filter's sizes leave room for no object.");
        }
        if (prefix.length() > S3Limits.KEY_BYTES) {
            throw S3Error.INVALID_ARGUMENT.because("A filter's prefix is longer than any key.");
        }
        return new LifecycleRule.Filter(prefix, Tags.readEach(terms, Tags.MOST_OF_AN_OBJECT), larger, smaller, bare);
    }

    private static int count(XmlTree parent, String name, int most) {
        Long count = parent.number(name);
        if (count != null && (count < 1 || count > most)) {
            throw S3Error.INVALID_ARGUMENT.because(name + " must be from 1 to " + most + ".");
        }
        return count == null ? 0 : count.intValue();
    }

    private static @Nullable Long date(@Nullable String text) {
        Instant date = text == null ? null : IsoTime.parse(text);
        if (text != null && (date == null || !date.equals(date.truncatedTo(ChronoUnit.DAYS)))) {
            throw S3Error.INVALID_ARGUMENT.because("A Date must be a midnight in UTC, such as 2030-01-31T00:00:00Z.");
        }
        return date == null ? null : date.toEpochMilli();
    }
}
