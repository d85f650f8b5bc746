package strew.gateway.s3.settings;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.StrictJson;
import strew.gateway.s3.xml.XmlTree;
import strew.store.Buckets;

/// A bucket's CORS rules, as S3 writes them.
record CorsSetting(Buckets buckets, Documents documents) implements Setting<String> {
    private static final String ROOT = "CORSConfiguration";
    private static final String RULE = "CORSRule";
    private static final String ORIGIN = "AllowedOrigin";
    private static final String METHOD = "AllowedMethod";
    private static final String HEADER = "AllowedHeader";
    private static final String EXPOSED = "ExposeHeader";
    private static final String MAX_AGE = "MaxAgeSeconds";
    private static final int MOST_RULES = 100;
    private static final int MOST_CHARACTERS = 64 * 1024;
    private static final Pattern KNOWN_METHOD = Pattern.compile("GET|HEAD|PUT|POST|DELETE");
    private static final Pattern ONE_WILDCARD = Pattern.compile("[!-)+-~]*+\\*?[!-)+-~]*+");
    private static final Pattern HEADER_NAME = Pattern.compile("[\\w-]+");

    @Override
    public void get(Call call, String bucket) throws IOException {
        List<Cors.Rule> rules = Cors.rulesOf(buckets, bucket);
        if (rules.isEmpty()) {
            throw Settings.none(S3Error.NO_SUCH_CORS_CONFIGURATION);
        }
        call.respond(ROOT, xml -> {
            for (Cors.Rule rule : rules) {
                xml.group(
                        RULE,
                        _ -> xml.optional("ID", rule.id())
                                .each(ORIGIN, rule.origins())
                                .each(METHOD, rule.methods())
                                .each(HEADER, rule.headers())
                                .each(EXPOSED, rule.exposed())
                                .optional(MAX_AGE, rule.maxAge()));
            }
        });
    }

    @Override
    public void put(Call call, String bucket) throws IOException {
        List<Cors.Rule> rules = documents.setting(
                call,
                ROOT,
                root -> root.only(RULE).children().stream()
                        .map(CorsSetting::rule)
                        .toList());
        String stored = StrictJson.store(new Cors.Rules(rules));
        if (rules.isEmpty() || rules.size() > MOST_RULES || stored.length() > MOST_CHARACTERS) {
            throw S3Error.MALFORMED_XML.because("CORS takes from 1 to " + MOST_RULES + " rules, in up to 64 KiB.");
        }
        buckets.changeSetting(bucket, Cors.SETTING, _ -> stored);
    }

    @Override
    public void delete(Call call, String bucket) {
        buckets.changeSetting(bucket, Cors.SETTING, _ -> null);
    }

    private static Cors.Rule rule(XmlTree xml) {
        if (!xml.only("ID", ORIGIN, METHOD, HEADER, EXPOSED, MAX_AGE).has(ORIGIN) || !xml.has(METHOD)) {
            throw S3Error.MALFORMED_XML.because("A rule needs an " + ORIGIN + " and an " + METHOD + ".");
        }
        return new Cors.Rule(
                xml.word("ID"),
                words(xml, ORIGIN, ONE_WILDCARD, "ASCII with at most one *"),
                words(xml, METHOD, KNOWN_METHOD, "GET, HEAD, PUT, POST or DELETE"),
                words(xml, HEADER, ONE_WILDCARD, "ASCII with at most one *"),
                words(xml, EXPOSED, HEADER_NAME, "a header's name, with no *"),
                xml.number(MAX_AGE));
    }

    private static List<String> words(XmlTree rule, String name, Pattern form, String described) {
        List<String> words =
                rule.all(name).stream().map(each -> each.text().strip()).toList();
        if (!words.stream().allMatch(form.asMatchPredicate())) {
            throw S3Error.INVALID_REQUEST.because("Each " + name + " must be " + described + ".");
        }
        return words;
    }
}
