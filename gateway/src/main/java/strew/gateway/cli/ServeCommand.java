package strew.gateway.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import strew.gateway.admin.AdminHandler;
import strew.gateway.admin.JobRegistry;
import strew.gateway.admin.JobSummaries;
import strew.gateway.admin.Service;
import strew.gateway.config.ConfigException;
import strew.gateway.config.Configuration;
import strew.gateway.cost.Billing;
import strew.gateway.datadir.DataDirectory;
import strew.gateway.datadir.DirectoryLock;
import strew.gateway.datadir.ExportStatus;
import strew.gateway.datadir.PrivateFiles;
import strew.gateway.datadir.RootSecret;
import strew.gateway.datadir.RootSecrets;
import strew.gateway.http.HttpServer;
import strew.gateway.http.Transport;
import strew.gateway.monitor.AlertNotifier;
import strew.gateway.monitor.Monitor;
import strew.gateway.monitor.RequestMetrics;
import strew.gateway.s3.Credentials;
import strew.gateway.s3.S3Handler;
import strew.gateway.s3.protocol.Domains;
import strew.gateway.server.AdvisedStore;
import strew.gateway.server.CatalogWatch;
import strew.gateway.server.CloudLocations;
import strew.gateway.server.ConnectionBudget;
import strew.gateway.server.Endpoints;
import strew.gateway.server.FileChecks;
import strew.gateway.server.Greeting;
import strew.gateway.server.ListenAddress;
import strew.gateway.server.RestartCheck;
import strew.gateway.server.StartupGate;
import strew.gateway.server.TransportOptions;
import strew.gateway.server.TrustLines;
import strew.gateway.terminal.ErrorMessages;
import strew.gateway.terminal.LogFormat;
import strew.gateway.terminal.StopSignals;
import strew.gateway.terminal.Terminal;
import strew.gateway.tls.Certificates;
import strew.gateway.tls.HostNames;
import strew.store.Store;
import strew.store.StoreException;
import strew.store.engine.Stores;
import strew.store.runtime.Backoff;

/// `strew serve`.
@Command(name = "serve", description = "Serve S3 until stopped. In a new directory, make a store first.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ServeCommand implements Callable<Integer> {
    private static final Logger log = LoggerFactory.getLogger(ServeCommand.class);
    /// Under the 90 seconds after which systemd kills a service.
    private static final Duration DRAIN = Duration.ofSeconds(60);

    @ParentCommand
    private Main main;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            defaultValue = "127.0.0.1:9000",
            converter = ListenAddress.class,
            description = "The S3 address (default: ${DEFAULT-VALUE}). Port 0 takes a free one.")
    private InetSocketAddress listen;

    @Option(
            names = "--admin-listen",
            paramLabel = "HOST:PORT",
            defaultValue = "127.0.0.1:9001",
            converter = ListenAddress.class,
            description = "The admin address (default: ${DEFAULT-VALUE}).")
    private InetSocketAddress adminListen;

    @Mixin
    private TransportOptions options;

    /// What outlasts the store's being opened anew.
    private record Ports(
            HttpServer s3,
            HttpServer admin,
            RequestMetrics requests,
            AlertNotifier herald,
            RootSecrets secrets,
            Greeting greeting) {}

    private final CompletableFuture<Void> stop = new CompletableFuture<>();
    private final StartupGate doorway = new StartupGate();
    private final CatalogWatch catalogWatch = new CatalogWatch(Duration.ofSeconds(1));
    private volatile @Nullable Service serving;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Map<String, String> environment = System.getenv();
        LogFormat.install(environment);
        var requests = new RequestMetrics(LogFormat.accessLog(environment));
        StopSignals.onEach(this::stopAsked);
        DataDirectory directory = main.dataDirectory();
        try (Certificates certificates = options.certificates();
                var _ = DirectoryLock.take(directory)) {
            Stores.warmUp();
            var transport = new Transport(certificates, options.proxies());
            var endpoints = new Endpoints(
                    certificates == null
                            ? null
                            : HostNames.of(certificates.current().certificate()),
                    options.domains());
            Configuration configuration = directory.configuration(environment);
            var secrets = new RootSecrets(directory, environment);
            boolean newStore = !directory.holdsStore()
                    && (configuration.database() == null || Files.notExists(directory.recoveryKey()));
            secrets.requireLongEnough(newStore);
            var herald = new AlertNotifier(configuration.alerts());
            var adminHandler = new AdminHandler(
                    () -> Optional.ofNullable(serving), herald::absence, secrets.get(RootSecret.ADMIN_TOKEN));
            var budget = ConnectionBudget.of(configuration);
            try (herald;
                    HttpServer s3 = ListenAddress.listen(
                            listen, "--listen", transport, budget.s3(), requests.around("s3", doorway));
                    HttpServer admin = ListenAddress.listen(
                            adminListen,
                            "--admin-listen",
                            transport,
                            budget.admin(),
                            requests.around("admin", adminHandler))) {
                if (certificates != null) {
                    certificates.watch(pins -> directory.recordAdminTls(endpoints.direct(admin.address()), pins));
                }
                var ports = new Ports(
                        s3,
                        admin,
                        requests,
                        herald,
                        secrets,
                        new Greeting(
                                directory,
                                secrets,
                                endpoints.advertised(s3.address()),
                                endpoints.advertised(admin.address()),
                                TrustLines.of(certificates)));
                try {
                    serve(directory, configuration, ports, () -> {
                        endpoints.warnings(s3.address()).forEach(log::warn);
                        greet(ports.greeting(), newStore ? configuration : null);
                    });
                    rejoinUntilStopped(directory, ports);
                } finally {
                    doorway.giveUp();
                }
            }
        }
        log.info("Stopped.");
        return ExitCode.OK;
    }

    /// Opens the store, and serves until it is stopped, is expelled, or has to be opened anew.
    private void serve(DataDirectory directory, Configuration configuration, Ports ports, Runnable whenReady)
            throws IOException, InterruptedException {
        try (Store store = directory.openStore(configuration)) {
            ports.secrets().requireNoUsers(store);
            ports.secrets().save();
            serve(store, directory, configuration, ports, whenReady);
        }
    }

    private void serve(
            Store store, DataDirectory directory, Configuration configuration, Ports ports, Runnable whenReady)
            throws IOException, InterruptedException {
        Map<String, String> environment = System.getenv();
        RootSecrets secrets = ports.secrets();
        var places = new CloudLocations(directory, environment, configuration);
        var export = new ExportStatus(directory, environment, store.setup());
        var advice = new FileChecks(
                directory,
                environment,
                store,
                export,
                new RestartCheck(directory, environment, options, store, configuration));
        try (var jobs = new JobRegistry(
                        store.upkeep(), configuration.schedule().grace(), places, export::requireValid);
                var monitor = new Monitor(
                        store,
                        ports.herald(),
                        ports.requests(),
                        new JobSummaries(jobs),
                        () -> advice.ask().join(),
                        directory.state(),
                        places.specs())) {
            PrivateFiles.write(directory.adminUrl(), ports.greeting().admin() + "\n");
            doorway.open(new S3Handler(
                    store,
                    new Credentials(secrets.get(RootSecret.ACCESS_KEY), secrets.get(RootSecret.SECRET_KEY)),
                    new Domains(options.domains()),
                    configuration.proofs(),
                    configuration.ceilings()));
            serving = new Service(
                    new AdvisedStore(store, advice),
                    jobs,
                    secrets.get(RootSecret.ACCESS_KEY),
                    cloud -> places.reconnect(cloud, store.upkeep()),
                    monitor,
                    new Billing(directory.prices(), places.specs()));
            whenReady.run();
            CompletableFuture<Void> reopen = catalogWatch.watch(store::catalogFault);
            CompletableFuture.anyOf(stop, store.expelled(), reopen).join();
            reopen.cancel(false);
            serving = null;
            if (stop.isDone()) {
                log.info("Stopping once the requests in progress end, in {} seconds at most.", DRAIN.toSeconds());
                ports.s3().drain(DRAIN);
                ports.admin().close();
            } else {
                log.warn(
                        reopen.isCancelled()
                                ? "This gateway has lost its place in the store. Its requests in progress fail, and it joins again."
                                : "The catalog's disk works again. The requests in progress fail, and the store is opened anew.");
                doorway.shut();
            }
        }
    }

    /// The configuration and the key are read afresh, since a change to them may be why it was expelled.
    private void rejoinUntilStopped(DataDirectory directory, Ports ports) throws InterruptedException {
        var backoff = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(10));
        while (!stop.isDone()) {
            try {
                Configuration configuration = Configuration.read(directory.config(), System.getenv());
                boolean embedded = configuration.database() == null;
                if (embedded && !directory.holdsStore()) { // Or else a new, empty store might be made.
                    throw new IOException(directory.state() + " is missing: is its disk mounted?");
                }
                serve(directory, configuration, ports, () -> {
                    log.info(embedded ? "The store is open again." : "This gateway has joined again.");
                    ports.herald().joined();
                });
                backoff.reset();
            } catch (IOException | UncheckedIOException | StoreException | ConfigException e) {
                log.warn("This gateway cannot join, and will try again. {}", ErrorMessages.sentence(e));
                ports.herald().absent(ErrorMessages.sentence(e));
                doorway.giveUp();
                stop.copy()
                        .completeOnTimeout(null, backoff.afterFailure().toMillis(), TimeUnit.MILLISECONDS)
                        .join();
            }
        }
    }

    private void greet(Greeting greeting, @Nullable Configuration newStore) {
        if (greeting.s3().getScheme().equals("http")
                && !(listen.getAddress().isLoopbackAddress()
                        && adminListen.getAddress().isLoopbackAddress())) {
            log.warn("Other machines can connect, and HTTP is not encrypted: use --tls-cert, or a trusted network.");
        }
        System.out.print(greeting.text(Terminal.isPrivate(), newStore));
        System.out.flush();
    }

    /// A second signal does not wait. That is as safe as a crash: nothing acknowledged is lost.
    private synchronized void stopAsked() {
        if (stop.isDone()) {
            log.warn("Stopping at once.");
            Runtime.getRuntime().halt(ExitCode.SOFTWARE);
        }
        stop.complete(null);
    }
}
