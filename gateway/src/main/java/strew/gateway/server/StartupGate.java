package strew.gateway.server;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import strew.gateway.http.BadRequestException;
import strew.gateway.http.Exchange;
import strew.gateway.http.Handler;
import strew.gateway.s3.S3Handler;

/// Holds early requests until the store is open. It lets the port be taken first, so that a busy port is found before
/// anything is written to the clouds.
final class StartupGate implements Handler {
    private static final int TIMEOUT_SECONDS = 20;
    private static final Handler UNAVAILABLE = S3Handler::respondUnavailable;

    private volatile CompletableFuture<Handler> handler = new CompletableFuture<>();

    void open(Handler opened) {
        handler.complete(opened);
        handler = CompletableFuture.completedFuture(opened);
    }

    /// Holds requests again, while the store is reopened.
    void shut() {
        handler = new CompletableFuture<>();
    }

    /// Refuses requests until it is opened. Does nothing if it is open already.
    void giveUp() {
        handler.complete(UNAVAILABLE);
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        await().handle(exchange);
    }

    @Override
    public void reject(Exchange exchange, BadRequestException problem) throws IOException {
        await().reject(exchange, problem);
    }

    private Handler await() {
        try {
            return handler.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return UNAVAILABLE;
        } catch (ExecutionException | TimeoutException _) {
            return UNAVAILABLE;
        }
    }
}
