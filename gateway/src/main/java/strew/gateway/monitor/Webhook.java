package strew.gateway.monitor;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.net.HttpProxy;
import strew.cloud.net.Proxies;
import tools.jackson.databind.json.JsonMapper;

/// Posts alerts to one URL, in order. The URL is a secret, so no message repeats it or an exception's text.
final class Webhook implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Webhook.class);
    private static final int VERSION = 1;
    static final int QUEUE = 256;
    static final int TRIES = 6;
    private static final int MOST_TEXT = 2000;

    /// `status` is `firing`, `resolved` or `test`, and `text` is for receivers that show only that.
    record Notice(int version, String text, String status, String gateway, Alert alert) {}

    private record Queued(Notice notice, Runnable then) {}

    private record Failure(String why, boolean retryable) {}

    private final URI url;
    private final String gateway;
    private final Duration deadline;
    private final Duration firstPause;
    private final Proxies proxies;
    private final Supplier<HttpClient> client;
    private final BlockingQueue<Queued> queue = new LinkedBlockingQueue<>(QUEUE);
    private final Thread sender;
    private final LongAdder dropped = new LongAdder();

    /// Each pause between tries is three times the last.
    Webhook(URI url, String gateway, Duration deadline, Duration firstPause, Proxies proxies) {
        this.url = url;
        this.gateway = gateway;
        this.deadline = deadline;
        this.firstPause = firstPause;
        this.proxies = proxies;
        this.client = Suppliers.memoize(() -> HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .followRedirects(HttpClient.Redirect.NEVER)
                .proxy(proxies)
                .build());
        this.sender = Thread.ofVirtual().name("webhook").start(this::run);
    }

    /// Does not wait. A full queue loses its oldest notice. `then` runs once this one is delivered or given up on.
    void send(Alert alert, boolean firing, Runnable then) {
        var next = new Queued(notice(alert, firing ? "firing" : "resolved"), then);
        while (!queue.offer(next)) {
            Queued oldest = queue.poll();
            if (oldest != null) {
                drop(oldest.notice(), "too many are waiting");
                oldest.then().run();
            }
        }
    }

    /// Posts a test once, bypassing the queue. Returns why it failed, if it did.
    Optional<String> test() throws InterruptedException {
        var alert = new Alert("test", "", "The webhook works.", Instant.now().truncatedTo(ChronoUnit.SECONDS));
        return post(notice(alert, "test")).map(Failure::why);
    }

    long dropped() {
        return dropped.sum();
    }

    private Notice notice(Alert alert, String status) {
        String lead = "strew %s%s: ".formatted(gateway, status.equals("firing") ? "" : ", " + status);
        // Chat services take these three for markup, with which a name could ping a whole channel.
        String text = Ascii.truncate(lead + alert.message(), MOST_TEXT, "...")
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
        return new Notice(VERSION, text, status, gateway, alert);
    }

    private void run() {
        try {
            while (true) {
                Queued next = queue.take();
                deliver(next.notice());
                next.then().run();
            }
        } catch (InterruptedException _) {
            log.debug("The webhook has stopped.");
        }
    }

    private void deliver(Notice notice) throws InterruptedException {
        Optional<Failure> failure = post(notice);
        Duration pause = firstPause;
        for (int tries = 1; tries < TRIES && failure.filter(Failure::retryable).isPresent(); tries++) {
            Thread.sleep(pause);
            pause = pause.multipliedBy(3);
            failure = post(notice);
        }
        failure.ifPresent(last -> drop(notice, last.why()));
    }

    private void drop(Notice notice, String why) {
        dropped.increment();
        log.warn("The webhook was not told that {} is {}: {}.", notice.alert().name(), notice.status(), why);
    }

    private Optional<Failure> post(Notice notice) throws InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(url)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofByteArray(JsonMapper.shared().writeValueAsBytes(notice)));
        try {
            proxies.forUrl(url)
                    .flatMap(HttpProxy::authorization)
                    .ifPresent(value -> request.header(HttpProxy.AUTHORIZATION, value));
        } catch (IllegalArgumentException _) {
            return Optional.of(new Failure("HTTPS_PROXY or HTTP_PROXY is not an http:// URL", false));
        }
        CompletableFuture<HttpResponse<Void>> answer =
                client.get().sendAsync(request.build(), HttpResponse.BodyHandlers.discarding());
        try {
            int status = answer.get(deadline.toMillis(), TimeUnit.MILLISECONDS).statusCode();
            return status / 100 == 2
                    ? Optional.empty()
                    : Optional.of(
                            new Failure("it answered " + status, status >= 500 || status == 408 || status == 429));
        } catch (TimeoutException _) {
            return Optional.of(new Failure("it did not answer in time", true));
        } catch (ExecutionException e) {
            String kind = Throwables.getRootCause(e).getClass().getSimpleName();
            return Optional.of(new Failure("it cannot be reached (%s)".formatted(kind), true));
        } finally {
            answer.cancel(true);
        }
    }

    @Override
    public void close() {
        sender.interrupt();
    }
}
