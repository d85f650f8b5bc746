package strew.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/// A running [Backend], which a test can stop, restart on the same port and data, and freeze.
public final class BackendServer implements AutoCloseable {
    private static final Duration START_TIMEOUT = Duration.ofSeconds(90);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Process::destroyForcibly)));
    }

    private final Backend backend;
    private final Launch launch;
    private final Path log;
    private Process process;

    private BackendServer(Backend backend, Path directory, boolean versions) throws IOException {
        this.backend = backend;
        this.launch = Launch.of(backend, directory, versions);
        this.log = directory.resolve("server.log");
        this.process = spawn();
    }

    /// Returns once the server takes requests. Its data and `server.log` go in `directory`.
    ///
    /// @see Programs#find for a server that is not installed
    public static BackendServer start(Backend backend, Path directory) throws IOException, InterruptedException {
        BackendServer server = new BackendServer(backend, directory, false);
        server.awaitReady();
        return server;
    }

    /// Starts a fake-gcs-server that keeps versions. Its data does not outlast a restart.
    public static BackendServer startGcsWithVersions(Path directory) throws IOException, InterruptedException {
        BackendServer server = new BackendServer(Backend.FAKE_GCS, directory, true);
        server.awaitReady();
        return server;
    }

    public int port() {
        return launch.port();
    }

    /// The value of a cloud's `endpoint` key.
    public String endpoint() {
        return endpointAt(port());
    }

    /// The same, through a proxy to [#port].
    public String endpoint(TcpProxy proxy) {
        return endpointAt(proxy.port());
    }

    /// The same, over a slow link.
    public String endpoint(SlowLink link) throws IOException {
        return endpointAt(link.to(port()));
    }

    /// Creates a bucket or container, unless it exists.
    public void createBucket(String name) throws IOException, InterruptedException {
        create(BucketRequests.create(backend, endpoint(), name));
    }

    /// Creates a bucket with versioning and object lock, unless it exists. Only the two S3 servers enforce locks.
    public void createLockingBucket(String name) throws IOException, InterruptedException {
        create(BucketRequests.createLocking(backend, endpoint(), name));
    }

    private void create(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response = HTTP.send(request.timeout(STOP_TIMEOUT).build(), BodyHandlers.ofString());
        if (response.statusCode() / 100 != 2 && response.statusCode() != 409) {
            throw new IOException("%s answered %d: %s".formatted(backend, response.statusCode(), response.body()));
        }
    }

    /// Ends the server and keeps its data. Azurite is asked to exit, since it holds recent writes in memory.
    public void stop() throws IOException, InterruptedException {
        if (backend == Backend.AZURITE && process.isAlive()) {
            thaw();
            process.destroy();
            process.waitFor(STOP_TIMEOUT);
        }
        close();
    }

    /// Stops the server if it runs, and starts it again.
    public void restart() throws IOException, InterruptedException {
        stop();
        process = spawn();
        awaitReady();
    }

    /// Suspends the process: connections are still accepted, and never answered.
    public void freeze() throws IOException, InterruptedException {
        signal("STOP");
    }

    public void thaw() throws IOException, InterruptedException {
        signal("CONT");
    }

    /// Kills the server.
    @Override
    public void close() {
        RUNNING.remove(process.destroyForcibly().onExit().join());
    }

    private String endpointAt(int port) {
        return "http://127.0.0.1:" + port + (backend == Backend.AZURITE ? "/" + Backend.ACCOUNT : "");
    }

    private Process spawn() throws IOException {
        Process started = launch.process()
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()))
                .start();
        RUNNING.add(started);
        return started;
    }

    private void awaitReady() throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(START_TIMEOUT);
        while (true) {
            try {
                createBucket("testbed-ready");
                return;
            } catch (IOException e) {
                if (!process.isAlive() || Instant.now().isAfter(deadline)) {
                    close();
                    throw new IOException(
                            backend + " did not start:\n" + new String(Files.readAllBytes(log), UTF_8), e);
                }
                Thread.sleep(100);
            }
        }
    }

    private void signal(String name) throws IOException, InterruptedException {
        if (!process.isAlive()
                || new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                                .start()
                                .waitFor()
                        != 0) {
            throw new IOException("cannot send " + name + " to " + backend + ": it is not running");
        }
    }
}
