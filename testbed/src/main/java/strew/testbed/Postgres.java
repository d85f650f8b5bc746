package strew.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/// A PostgreSQL server on loopback, with its usual durability, which a test can crash and start again.
public final class Postgres implements AutoCloseable {
    public static final String USER = "strew";
    public static final String PASSWORD = "the-database-password";

    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final Set<Postgres> RUNNING = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Postgres::close)));
    }

    private final Path programs;
    private final Path directory;
    private final int port;
    private final AtomicInteger databases = new AtomicInteger();
    private Process process;

    private Postgres(Path directory, Optional<Postgres> primary) throws IOException, InterruptedException {
        this.programs = Programs.find("postgres").toRealPath().resolveSibling("");
        this.directory = Files.createDirectories(directory);
        this.port = Launch.freePorts(1);
        Files.writeString(directory.resolve("password"), PASSWORD);
        if (primary.isPresent()) {
            run("pg_basebackup", "-D", "data", "-p", String.valueOf(primary.get().port), "-RN", "--checkpoint=fast");
        } else {
            run(
                    "initdb",
                    "-D",
                    "data",
                    "-U",
                    USER,
                    "--pwfile=password",
                    "--auth=scram-sha-256",
                    "--locale=C",
                    "--no-sync");
        }
        this.process = spawn();
    }

    /// Returns once the server takes connections. Its data and `server.log` go in `directory`.
    public static Postgres start(Path directory) throws IOException, InterruptedException {
        Postgres server = new Postgres(directory, Optional.empty());
        server.awaitReady();
        return server;
    }

    /// Starts a standby that streams from this server, on a port of its own.
    public Postgres startReplica(Path itsDirectory) throws IOException, InterruptedException {
        Postgres replica = new Postgres(itsDirectory, Optional.of(this));
        replica.awaitReady();
        return replica;
    }

    /// Restarts with TLS, under a new self-signed certificate for a host's name. Gives the certificate's file.
    public Path useTls(String host) throws IOException, InterruptedException {
        String request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout data/server.key"
                + " -out data/server.crt -subj /CN=%1$s -addext subjectAltName=DNS:%1$s".formatted(host);
        run("openssl", request.split(" ", -1));
        sql("postgres", "ALTER SYSTEM SET ssl = on");
        restart();
        return directory.resolve("data/server.crt");
    }

    public void promote() throws IOException, InterruptedException {
        sql("postgres", "SELECT pg_promote()");
    }

    /// Kills one of the server's processes. The server ends the others, recovers from its log, and runs on.
    public void crashOneProcess() throws IOException, InterruptedException {
        long id = Long.parseLong(sql("postgres", "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'"));
        ProcessHandle child =
                process.children().filter(each -> each.pid() == id).findAny().orElseThrow();
        child.destroyForcibly();
        child.onExit().join();
        awaitReady();
    }

    public int port() {
        return port;
    }

    /// Makes an empty database, and gives its JDBC URL, with the user and the password.
    public String newDatabase() throws IOException, InterruptedException {
        String name = "strew" + databases.incrementAndGet();
        sql("postgres", "CREATE DATABASE " + name);
        return "jdbc:postgresql://127.0.0.1:%d/%s?user=%s&password=%s".formatted(port, name, USER, PASSWORD);
    }

    /// Runs a statement in the database of a URL or a name, and gives its rows as lines.
    public String sql(String database, String statement) throws IOException, InterruptedException {
        return sqlAt(port, database, statement);
    }

    String sqlAt(int itsPort, String database, String statement) throws IOException, InterruptedException {
        return run("psql", "-XAt", "-p", String.valueOf(itsPort), "-d", nameOf(database), "-c", statement);
    }

    /// All that the database of a URL holds, as `pg_dump` writes it.
    public String dump(String database) throws IOException, InterruptedException {
        return run("pg_dump", "-d", nameOf(database));
    }

    public void drop(String database) throws IOException, InterruptedException {
        sql("postgres", "DROP DATABASE " + nameOf(database) + " WITH (FORCE)");
    }

    private static String nameOf(String database) {
        return database.replaceAll(".*/|\\?.*", "");
    }

    /// Ends the server if it runs, as a crash would, and starts it again on the same port and data.
    public void restart() throws IOException, InterruptedException {
        close();
        process = spawn();
        awaitReady();
    }

    /// Ends the server and its children, with no checkpoint.
    @Override
    public void close() {
        if (RUNNING.remove(this)) {
            try {
                run("pg_ctl", "-D", "data", "-m", "immediate", "-W", "stop");
            } catch (IOException | InterruptedException _) {
                process.destroyForcibly();
            }
            process.onExit().join();
        }
    }

    private Process spawn() throws IOException {
        Process started = command("postgres", "-D", "data", "-h", "127.0.0.1", "-k", "")
                .redirectOutput(
                        Redirect.appendTo(directory.resolve("server.log").toFile()))
                .start();
        RUNNING.add(this);
        return started;
    }

    private void awaitReady() throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (command("pg_isready", "-q", "-d", "postgres").start().waitFor() != 0) {
            if (!process.isAlive() || Instant.now().isAfter(deadline)) {
                close();
                throw new IOException(
                        "PostgreSQL did not start:\n" + Files.readString(directory.resolve("server.log")));
            }
            Thread.sleep(50);
        }
    }

    private String run(String program, String... arguments) throws IOException, InterruptedException {
        Process child = command(program, arguments).start();
        String output = new String(child.getInputStream().readAllBytes(), UTF_8).strip();
        if (child.waitFor() != 0) {
            throw new IOException(program + " failed: " + output);
        }
        return output;
    }

    private ProcessBuilder command(String program, String... arguments) {
        List<String> command = asOrdinaryUser(programs.resolve(program));
        command.addAll(List.of(arguments));
        var builder = new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true);
        builder.environment().keySet().retainAll(List.of("PATH"));
        builder.environment().put("HOME", directory.toAbsolutePath().toString());
        builder.environment().put("PGHOST", "127.0.0.1");
        builder.environment().put("PGPORT", String.valueOf(port));
        builder.environment().put("PGUSER", USER);
        builder.environment().put("PGPASSWORD", PASSWORD);
        return builder;
    }

    /// PostgreSQL and PgBouncer refuse to run as root. Another user keeps only the right to reach root's folders.
    static List<String> asOrdinaryUser(Path program) {
        List<String> command = new ArrayList<>();
        if (new UnixSystem().getUid() == 0) {
            command.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
            command.addAll(List.of("--inh-caps=+dac_override", "--ambient-caps=+dac_override"));
            command.add("--securebits=+no_setuid_fixup");
        }
        command.add(program.toString());
        return command;
    }
}
