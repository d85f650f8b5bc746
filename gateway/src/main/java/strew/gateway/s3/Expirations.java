package strew.gateway.s3;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import strew.gateway.http.Exchange;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.error.S3Errors;
import strew.gateway.s3.protocol.UriCoding;
import strew.store.Buckets;
import strew.store.LifecycleRule;
import strew.store.ObjectInfo;
import strew.store.StoreException;

/// Tells a client when the bucket's lifecycle will expire an object.
final class Expirations {
    private static final Instant PAST_HTTP_DATES = Instant.parse("+10000-01-01T00:00:00Z");

    private record Due(Instant time, String rule) {}

    private final Buckets buckets;

    Expirations(Buckets buckets) {
        this.buckets = buckets;
    }

    void send(Call call, ObjectInfo current) {
        // The header is optional, so a bucket that has just been deleted is not an error.
        List<LifecycleRule> rules = S3Errors.unless(
                StoreException.Reason.NO_SUCH_BUCKET,
                () -> buckets.lifecycle(call.bucket().name()));
        requireNonNullElse(rules, List.<LifecycleRule>of()).stream()
                .flatMap(rule -> Stream.ofNullable(rule.expiry(current)).map(time -> new Due(time, rule.id())))
                .filter(due -> due.time().isBefore(PAST_HTTP_DATES))
                .min(Comparator.comparing(Due::time))
                .ifPresent(due -> call.responseHeaders()
                        .set(
                                "x-amz-expiration",
                                "expiry-date=\"%s\", rule-id=\"%s\""
                                        .formatted(Exchange.date(due.time()), UriCoding.encodeComponent(due.rule()))));
    }
}
