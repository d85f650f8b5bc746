package strew.gateway.server;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.gateway.admin.AdminHandler;
import strew.gateway.admin.JobRegistry;
import strew.gateway.admin.JobSummaries;
import strew.gateway.admin.Service;
import strew.gateway.admin.api.ProblemException;
import strew.gateway.admin.api.ReloadApi;
import strew.gateway.config.ConfigException;
import strew.gateway.config.Configuration;
import strew.gateway.config.Edit;
import strew.gateway.cost.Billing;
import strew.gateway.datadir.DataDirectory;
import strew.gateway.datadir.DirectoryLock;
import strew.gateway.datadir.ExportStatus;
import strew.gateway.datadir.KitCredentials;
import strew.gateway.datadir.PrivateFiles;
import strew.gateway.datadir.RootSecret;
import strew.gateway.datadir.RootSecrets;
import strew.gateway.http.Handler;
import strew.gateway.http.HttpServer;
import strew.gateway.http.Transport;
import strew.gateway.monitor.AlertNotifier;
import strew.gateway.monitor.Monitor;
import strew.gateway.monitor.RequestMetrics;
import strew.gateway.s3.S3Handler;
import strew.gateway.s3.auth.Credentials;
import strew.gateway.s3.protocol.Domains;
import strew.gateway.terminal.CommandException;
import strew.gateway.terminal.ErrorMessages;
import strew.gateway.terminal.LogFormat;
import strew.gateway.tls.Certificates;
import strew.gateway.tls.HostNames;
import strew.store.StoreException;
import strew.store.admin.Goal;
import strew.store.admin.Outcome;
import strew.store.engine.Store;
import strew.store.engine.Stores;
import strew.store.runtime.Backoff;

/// One run of the server. It listens on both ports, opens the store, and connects the two. If it is expelled from the
/// store, or the catalog's disk recovers from an error, it opens the store again behind the same ports.
public final class Gateway {
    private static final Logger log = LoggerFactory.getLogger(Gateway.class);
    /// Under the 90 seconds after which systemd kills a service.
    private static final Duration DRAIN = Duration.ofSeconds(60);

    /// The ports, and whatever else is kept while the store is reopened.
    private record Ports(
            HttpServer s3,
            HttpServer admin,
            URI s3Url,
            URI adminUrl,
            AlertNotifier notifier,
            Runnable renewCertificate) {}

    /// A reload that opens the store again, and what to go back to if that fails.
    private record Change(LoadedFiles next, LoadedFiles previous) {}

    private final DataDirectory directory;
    private final Map<String, String> environment;
    private final NetworkSettings network;
    private final RequestMetrics requests;
    private final CompletableFuture<Void> stop = new CompletableFuture<>();
    private final StartupGate gate = new StartupGate();
    private final CatalogWatch catalogWatch = new CatalogWatch(Duration.ofSeconds(1));
    private final RequestPause pause = new RequestPause();
    private volatile @Nullable Service serving;
    private volatile String adminToken = "";
    private @Nullable Change change;
    private @Nullable String reloadFailure;

    public Gateway(DataDirectory directory, Map<String, String> environment, NetworkSettings network) {
        this.directory = directory;
        this.environment = environment;
        this.network = network;
        this.requests = new RequestMetrics(LogFormat.accessLog(environment));
    }

    /// Serves until [#stop] is called. Fails if the first start does; later ones are retried.
    ///
    /// @param whenReady called once, when requests are first served
    public void run(Consumer<Greeting> whenReady) throws IOException, InterruptedException {
        try (Certificates certificates = network.certificates();
                var _ = DirectoryLock.take(directory)) {
            Stores.warmUp();
            var transport = new Transport(certificates, network.proxies());
            var endpoints = new Endpoints(
                    certificates == null
                            ? null
                            : HostNames.of(certificates.current().certificate()),
                    network.domains());
            Configuration configuration = directory.configuration(environment);
            var secrets = new RootSecrets(directory, environment);
            boolean newStore = !directory.holdsStore()
                    && (configuration.database() == null || Files.notExists(directory.recoveryKey()));
            secrets.requireLongEnough(newStore);
            var notifier = new AlertNotifier(configuration.alerts());
            adminToken = secrets.get(RootSecret.ADMIN_TOKEN);
            var adminHandler =
                    new AdminHandler(() -> Optional.ofNullable(serving), notifier::absence, () -> adminToken);
            var budget = ConnectionBudget.of(configuration);
            try (notifier;
                    HttpServer s3 = listen(
                            network.s3(),
                            "--listen",
                            transport,
                            budget.s3(),
                            requests.around("s3", pause.around(gate, false)));
                    HttpServer admin = listen(
                            network.admin(),
                            "--admin-listen",
                            transport,
                            budget.admin(),
                            requests.around("admin", pause.around(adminHandler, true)))) {
                if (certificates != null) {
                    certificates.watch(pins -> directory.recordAdminTls(endpoints.direct(admin.address()), pins));
                }
                var ports = new Ports(
                        s3,
                        admin,
                        endpoints.advertised(s3.address()),
                        endpoints.advertised(admin.address()),
                        notifier,
                        certificates == null ? () -> {} : certificates::renewNow);
                var greeting = new Greeting(
                        directory,
                        secrets,
                        ports.s3Url(),
                        ports.adminUrl(),
                        TrustLines.of(certificates),
                        newStore ? configuration : null);
                try {
                    openAndServe(LoadedFiles.of(directory, configuration, secrets), ports, () -> {
                        endpoints.warnings(s3.address()).forEach(log::warn);
                        network.warning().ifPresent(log::warn);
                        whenReady.accept(greeting);
                    });
                    rejoinUntilStopped(ports);
                } finally {
                    gate.giveUp();
                    pause.release();
                }
            }
        }
        log.info("Stopped.");
    }

    /// Has [#run] return once the requests in progress end. Gives false if it has been called before.
    public boolean stop() {
        return stop.complete(null);
    }

    /// Does what `strew reload` does, and logs the outcome.
    public void reload() {
        Service service = serving;
        if (service == null) {
            log.warn("The reload is refused, since the store is not open.");
            return;
        }
        Outcome outcome = Outcome.DONE;
        try {
            ReloadApi.Reload state = service.settings().reload();
            if (!state.pending().isEmpty()) {
                log.info(
                        "These edits are not in force yet: {}. {}",
                        Edit.list(state.pending()),
                        Objects.requireNonNullElse(state.waiting(), "Restart the server."));
            }
        } catch (ProblemException e) {
            log.warn("{}", e.getMessage());
            outcome = new Outcome(Outcome.State.REFUSED, String.valueOf(e.getMessage()));
        }
        try {
            service.store()
                    .admin()
                    .audit()
                    .begin("SIGHUP", "config.reload", "{}", Goal.TRANSACTION)
                    .end(outcome);
        } catch (StoreException e) {
            log.info("The reload is not in the audit log. {}", e.getMessage());
        }
    }

    /// @param option the option that chose the address, for the error
    private static HttpServer listen(
            InetSocketAddress address, String option, Transport transport, int connections, Handler handler) {
        try {
            return HttpServer.start(address, handler, transport, connections);
        } catch (IOException e) {
            throw new CommandException("Cannot listen on %s (%s): choose another address with %s."
                    .formatted(
                            HostAndPort.fromParts(address.getHostString(), address.getPort()), e.getMessage(), option));
        }
    }

    private void openAndServe(LoadedFiles files, Ports ports, Runnable whenReady)
            throws IOException, InterruptedException {
        try (Store store = directory.openStore(files.configuration())) {
            files.secrets().requireNoUsers(store);
            files.secrets().save();
            adminToken = files.secrets().get(RootSecret.ADMIN_TOKEN);
            serve(store, files, ports, whenReady);
        }
    }

    /// Builds everything that needs the open store, and puts it behind the ports.
    private void serve(Store store, LoadedFiles loaded, Ports ports, Runnable whenReady)
            throws IOException, InterruptedException {
        Configuration configuration = loaded.configuration();
        RootSecrets secrets = loaded.secrets();
        var clouds = new CloudLocations(directory, environment, loaded);
        var export = new ExportStatus(directory, environment, store.setup());
        var restart = new RestartCheck(directory, environment, network.tls(), store, configuration);
        var jobs = new JobRegistry(store, configuration.schedule().grace(), clouds, export::requireValid);
        var parts = new Reloader.Parts(
                clouds, restart, ports.notifier()::use, ports.renewCertificate(), pause, jobs::anyInUse);
        var reloader = new Reloader(directory, environment, store, loaded, parts, reloadFailure);
        var files = new FileChecks(directory, environment, store, export, restart, reloader::warnings);
        ports.notifier().use(configuration.alerts());
        try (jobs;
                reloader;
                var monitor = new Monitor(
                        store,
                        ports.notifier(),
                        requests,
                        new JobSummaries(jobs),
                        () -> files.check().join(),
                        directory.state(),
                        clouds.specs())) {
            PrivateFiles.write(directory.adminUrl(), ports.adminUrl() + "\n");
            gate.open(new S3Handler(
                    store,
                    new Credentials(secrets.get(RootSecret.ACCESS_KEY), secrets.get(RootSecret.SECRET_KEY)),
                    new Domains(network.domains()),
                    configuration.proofs(),
                    configuration.ceilings()));
            serving = new Service(
                    store,
                    files::statusWithWarnings,
                    jobs,
                    secrets.get(RootSecret.ACCESS_KEY),
                    cloud -> clouds.reconnect(cloud, clouds.readFiles(), store.maintenance()),
                    () -> KitCredentials.proven(directory.config(), environment),
                    monitor,
                    new Billing(directory.prices(), clouds.specs(), clouds::dataClass),
                    reloader,
                    ports.s3Url());
            whenReady.run();
            pause.release();
            awaitEnd(store, ports, reloader);
        }
    }

    /// Returns when the gateway is stopped or expelled, or the store has to be reopened.
    private void awaitEnd(Store store, Ports ports, Reloader reloader) throws InterruptedException {
        CompletableFuture<Void> reopen = catalogWatch.watch(store::catalogFault);
        CompletableFuture.anyOf(stop, store.expelled(), reopen, reloader.due()).join();
        reopen.cancel(false);
        reloader.close();
        serving = null;
        if (!stop.isDone() && reloader.due().isDone()) {
            log.info("New requests wait while the store is opened with the new configuration.");
            change = new Change(reloader.due().join(), reloader.running());
            gate.shut();
            return;
        }
        pause.release();
        if (stop.isDone()) {
            log.info("Stopping once the requests in progress end, in {} seconds at most.", DRAIN.toSeconds());
            ports.s3().drain(DRAIN);
            ports.admin().close();
        } else {
            log.warn(
                    reopen.isCancelled()
                            ? "This gateway has lost its place in the store. Its requests in progress fail, and it joins again."
                            : "The catalog's disk works again. The requests in progress fail, and the store is opened anew.");
            gate.shut();
        }
    }

    /// Opens the store after a reload's pause. If that fails, it goes back to the files that it ran with.
    private void reopen(Change due, Ports ports) throws IOException, InterruptedException {
        // Gateways with the old clouds and pools may take a moment to leave.
        int tries = due.next().configuration().database() == null ? 1 : 3;
        var opened = new AtomicBoolean();
        reloadFailure = null;
        while (true) {
            try {
                openAndServe(due.next(), ports, () -> {
                    opened.set(true);
                    log.info("The new configuration is in force.");
                });
                return;
            } catch (IOException | UncheckedIOException | StoreException | ConfigException | CommandException e) {
                if (opened.get()) {
                    throw e;
                }
                if (--tries == 0) {
                    reloadFailure = "The store did not open with them. " + ErrorMessages.sentence(e);
                    log.warn("The reload has failed, and the old configuration stays. {}", ErrorMessages.sentence(e));
                    // Hashed again: edits that were applied at once are lost with the store, and must show as pending.
                    LoadedFiles old = due.previous();
                    openAndServe(LoadedFiles.of(directory, old.configuration(), old.secrets()), ports, () -> {});
                    return;
                }
            }
        }
    }

    /// Reads the configuration and the key again each time, since a change to them may be why it was expelled.
    private void rejoinUntilStopped(Ports ports) throws InterruptedException {
        var backoff = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(10));
        while (!stop.isDone()) {
            try {
                Change due = change;
                change = null;
                if (due != null) {
                    reopen(due, ports);
                    continue;
                }
                Configuration configuration = Configuration.read(directory.config(), environment);
                boolean embedded = configuration.database() == null;
                if (embedded && !directory.holdsStore()) { // Or else a new, empty store might be made.
                    throw new IOException(directory.state() + " is missing: is its disk mounted?");
                }
                var secrets = new RootSecrets(directory, environment);
                secrets.requireLongEnough(false);
                openAndServe(LoadedFiles.of(directory, configuration, secrets), ports, () -> {
                    log.info(embedded ? "The store is open again." : "This gateway has joined again.");
                    ports.notifier().joined();
                });
                backoff.reset();
            } catch (IOException | UncheckedIOException | StoreException | ConfigException | CommandException e) {
                log.warn("This gateway cannot join, and will try again. {}", ErrorMessages.sentence(e));
                ports.notifier().absent(ErrorMessages.sentence(e));
                gate.giveUp();
                pause.release();
                stop.copy()
                        .completeOnTimeout(null, backoff.afterFailure().toMillis(), TimeUnit.MILLISECONDS)
                        .join();
            }
        }
    }
}
