package strew.testbed;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/// PgBouncer on loopback in transaction mode, which lends its sessions in turn.
public final class PgBouncer implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final Path directory;
    private final int port;
    private final Process process;
    private Postgres server;

    private PgBouncer(Path directory, Postgres server) throws IOException {
        List<String> command = Postgres.asOrdinaryUser(Programs.find("pgbouncer"));
        command.add("pgbouncer.ini");
        this.directory = Files.createDirectories(directory);
        this.port = Launch.freePorts(1);
        this.server = server;
        configure();
        var builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("pgbouncer.log").toFile());
        builder.environment().keySet().retainAll(List.of("PATH"));
        this.process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    /// Returns once it takes connections. Its settings and its log go in `directory`.
    public static PgBouncer start(Path directory, Postgres server) throws IOException, InterruptedException {
        var pooler = new PgBouncer(directory, server);
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (true) {
            try {
                new Socket(InetAddress.ofLiteral("127.0.0.1"), pooler.port).close();
                return pooler;
            } catch (IOException e) {
                if (!pooler.process.isAlive() || Instant.now().isAfter(deadline)) {
                    pooler.close();
                    throw new IOException(
                            "PgBouncer did not start:\n" + Files.readString(directory.resolve("pgbouncer.log")), e);
                }
                Thread.sleep(20);
            }
        }
    }

    /// A database's JDBC URL, through the pooler.
    public String url(String direct) {
        return direct.replaceFirst(":\\d+/", ":" + port + "/");
    }

    /// Sends later transactions to another server, with no break in any client's connection.
    public void switchTo(Postgres other) throws IOException, InterruptedException {
        server = other;
        configure();
        command("RELOAD");
    }

    /// Waits out the second in which it turns clients away, after it has failed to reach a server that was starting.
    public void awaitServer(String database) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (true) {
            try {
                server.sqlAt(port, database, "SELECT 1");
                return;
            } catch (IOException e) {
                if (Instant.now().isAfter(deadline)) {
                    throw e;
                }
                Thread.sleep(100);
            }
        }
    }

    /// Ends the sessions that it holds, once they are idle. One that is ended while it logs in counts as a failure.
    public void renewSessions(String database) throws IOException, InterruptedException {
        command("RECONNECT");
        command("WAIT_CLOSE");
        awaitServer(database);
    }

    private void command(String command) throws IOException, InterruptedException {
        server.sqlAt(port, "pgbouncer", command);
    }

    private void configure() throws IOException {
        Files.writeString(directory.resolve("users"), "\"%s\" \"%s\"\n".formatted(Postgres.USER, Postgres.PASSWORD));
        Files.writeString(directory.resolve("pgbouncer.ini"), """
                [databases]
                * = host=127.0.0.1 port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = users
                admin_users = %s
                pool_mode = transaction
                server_round_robin = 1
                server_login_retry = 1
                """.formatted(server.port(), port, Postgres.USER));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
