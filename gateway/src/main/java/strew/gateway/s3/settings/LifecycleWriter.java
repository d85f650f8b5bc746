package strew.gateway.s3.settings;

import com.google.common.primitives.Booleans;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.protocol.Tags;
import strew.gateway.s3.xml.XmlTree;
import strew.gateway.s3.xml.XmlWriter;
import strew.store.LifecycleRule;

/// Writes a lifecycle rule with the elements that it was put with. Terraform waits until it reads back just those.
final class LifecycleWriter {
    /// How a rule was written, apart from what it means. No spelling changes the meaning of any rule.
    ///
    /// @param prefix whether the filter had a `Prefix`, if only an empty one
    /// @param and whether the filter had an `And`, if only around one term
    /// @param expiration whether the rule had an `Expiration`, if only an empty one
    /// @param markers whether that had an `ExpiredObjectDeleteMarker`, if only a false one
    /// @param tags the keys of the filter's tags, in their order
    record Spelling(boolean prefix, boolean and, boolean expiration, boolean markers, List<String> tags) {
        static Spelling of(XmlTree rule) {
            XmlTree filter = rule.orEmpty("Filter");
            XmlTree terms = filter.has("And") ? filter.one("And") : filter;
            return new Spelling(
                    terms.has("Prefix"),
                    filter.has("And"),
                    rule.has(LifecycleSetting.EXPIRATION),
                    rule.orEmpty(LifecycleSetting.EXPIRATION).has(LifecycleSetting.LONE_MARKERS),
                    terms.all("Tag").stream().map(tag -> tag.one("Key").text()).toList());
        }
    }

    private final XmlWriter xml;
    private final LifecycleRule rule;
    private final Spelling spelling;

    /// @param spelling null if none was kept
    LifecycleWriter(XmlWriter xml, LifecycleRule rule, @Nullable Spelling spelling) {
        this.xml = xml;
        this.rule = rule;
        this.spelling = spelling != null
                ? spelling
                : new Spelling(rule.filter().onlyByPrefix(), false, false, false, List.of());
    }

    void write() throws IOException {
        xml.element("ID", rule.id());
        writeFilter(rule.filter());
        xml.element("Status", rule.enabled() ? "Enabled" : "Disabled");
        Long date = rule.date();
        if (date != null || rule.days() > 0 || rule.loneMarkers() || spelling.expiration()) {
            xml.group(
                    LifecycleSetting.EXPIRATION,
                    _ -> xml.optional("Date", date == null ? null : Instant.ofEpochMilli(date))
                            .optional("Days", rule.days() == 0 ? null : rule.days())
                            .optional(
                                    LifecycleSetting.LONE_MARKERS,
                                    (rule.loneMarkers() || spelling.markers()) ? rule.loneMarkers() : null));
        }
        if (rule.noncurrentDays() > 0) {
            xml.group(
                    LifecycleSetting.NONCURRENT,
                    _ -> xml.element(LifecycleSetting.NONCURRENT_DAYS, rule.noncurrentDays())
                            .optional(LifecycleSetting.KEPT, rule.keptVersions() == 0 ? null : rule.keptVersions()));
        }
        if (rule.uploadDays() > 0) {
            xml.group(LifecycleSetting.ABORT, _ -> xml.element(LifecycleSetting.UPLOAD_DAYS, rule.uploadDays()));
        }
    }

    private void writeFilter(LifecycleRule.Filter filter) throws IOException {
        boolean prefixed = !filter.prefix().isEmpty() || filter.bare() || spelling.prefix();
        Map<String, String> tags = new TreeMap<>(
                Comparator.<String>comparingInt(spelling.tags()::indexOf).thenComparing(Comparator.naturalOrder()));
        tags.putAll(filter.tags());
        XmlWriter.Content terms = _ -> {
            xml.optional("Prefix", prefixed ? filter.prefix() : null);
            Tags.writeEach(xml, tags);
            xml.optional(LifecycleSetting.LARGER, filter.largerThan())
                    .optional(LifecycleSetting.SMALLER, filter.smallerThan());
        };
        int count =
                tags.size() + Booleans.countTrue(prefixed, filter.largerThan() != null, filter.smallerThan() != null);
        if (filter.bare()) {
            terms.write(xml);
        } else {
            xml.group("Filter", count > 1 || spelling.and() ? _ -> xml.group("And", terms) : terms);
        }
    }
}
