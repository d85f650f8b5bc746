package strew.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;

/// Answers requests, as blocking code on a virtual thread.
@FunctionalInterface
public interface Handler {
    /// Answers one request. A response ends when this returns. If this throws, the client gets a 500, or a broken
    /// connection once the status line is out.
    void handle(Exchange exchange) throws IOException;

    /// Answers a request that breaks HTTP's rules or the server's limits. The connection closes afterwards.
    default void reject(Exchange exchange, BadRequestException problem) throws IOException {
        exchange.respond(400, "text/plain; charset=utf-8", (problem.getMessage() + "\n").getBytes(UTF_8));
    }

    /// Called when a request is over. If `whole` is false, the connection broke before the end of the response.
    default void ended(Exchange exchange, boolean whole, Duration took) {}
}
