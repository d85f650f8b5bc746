package strew.it.harness;

import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// A temporary folder, and the processes that run in it. They inherit no environment and have an empty home, so they
/// find none of the developer's credentials. Declare one as an `@AutoClose` field: closing kills and deletes it all.
public final class Sandbox implements AutoCloseable {
    public static final String SMALL_HEAP = "-Xmx256m";

    private static final String JAVA_OPTIONS = "STREW_JAVA_OPTS";

    private final Path root;
    private final Map<String, String> environment = new HashMap<>();
    private final List<Child> children = new ArrayList<>();
    private final Closer owned = Closer.create();

    public Sandbox() {
        try {
            root = Files.createTempDirectory("strew-it-").toRealPath();
            Path temporary = Files.createDirectory(root.resolve("tmp"));
            Files.createDirectory(root.resolve("logs"));
            set("HOME", Files.createDirectory(root.resolve("home")).toString());
            set("TMPDIR", temporary.toString());

        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        set("PATH", Checkout.TOOLS + ":/usr/bin:/bin");
        set("JAVA_HOME", System.getProperty("java.home"));
        set("LANG", "C.UTF-8");
        set("AWS_EC2_METADATA_DISABLED", "true");
    }

    public Path path(String relative) {
        return root.resolve(relative);
    }

    /// Where `strew` keeps its data when no `--dir` is given.
    public Path dataDirectory() {
        return path("strew-data");
    }

    /// A cloud of the first run's configuration.
    public CloudFolder cloud(String name) {
        return new CloudFolder(dataDirectory().resolve("clouds").resolve(name));
    }

    /// Sets a variable for the processes started from now on.
    public void set(String variable, String value) {
        environment.put(variable, value);
    }

    /// Runs strew with these options alone, in place of a small heap and those that start it quickly.
    public Sandbox useJavaOptions(String options) {
        // A killed JVM leaves its native libraries in its temporary folder.
        set(JAVA_OPTIONS, options + " -Djava.io.tmpdir=" + path("tmp"));
        return this;
    }

    /// Starts strew as quickly as usual, with a heap of this size.
    public void useHeap(int mebibytes) throws Exception {
        useJavaOptions("%s -Xms%dm -Xmx%<dm".formatted(QuickStart.options(), mebibytes));
    }

    /// Undoes [#useJavaOptions].
    public void startQuickly() {
        unset(JAVA_OPTIONS);
    }

    public void unset(String variable) {
        environment.remove(variable);
    }

    /// Starts `strew serve` on free ports, and waits until it is ready.
    public Gateway serve(String... arguments) throws Exception {
        return Gateway.await(startServing(arguments));
    }

    /// Runs a `strew serve` that is expected to give up.
    public Outcome failToServe(String... arguments) throws Exception {
        Child server = startServing(arguments);
        Eventually.until("serve ends", () -> {
            if (Gateway.announced(server)) {
                throw new AssertionError("The server started, and should not have.");
            }
            return !server.process().isAlive();
        });
        return server.await();
    }

    public Outcome strew(String... arguments) throws Exception {
        return startStrew(arguments).await();
    }

    public Child startStrew(String... arguments) throws Exception {
        Checkout.build();
        return start(Checkout.LAUNCHER, arguments);
    }

    /// Closes `resource` with the sandbox: after its processes have ended, and before its folder goes.
    synchronized void own(Closeable resource) {
        owned.register(resource);
    }

    /// Runs a tool from `.tools`, which must succeed.
    public Outcome tool(String name, String... arguments) throws Exception {
        return start(Checkout.tool(name), arguments).await().assertSuccess();
    }

    /// Runs lines as a person would paste them. Each must succeed.
    public Outcome shell(String lines) throws Exception {
        return start(Path.of("/bin/bash"), "-euo", "pipefail", "-c", lines)
                .await()
                .assertSuccess();
    }

    public synchronized Child start(Path program, String... arguments) throws Exception {
        if (!environment.containsKey(JAVA_OPTIONS)) {
            useJavaOptions(SMALL_HEAP + " " + QuickStart.options());
        }
        List<String> command = Stream.concat(Stream.of(program.toString()), Stream.of(arguments))
                .toList();
        Path out = path("logs/" + children.size() + ".out");
        Path err = path("logs/" + children.size() + ".err");
        var builder = new ProcessBuilder(command)
                .directory(root.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        var child = new Child(command, builder.start(), out, err);
        children.add(child);
        child.process().getOutputStream().close();
        return child;
    }

    @Override
    public synchronized void close() throws IOException {
        try {
            for (Child child : children) {
                child.kill();
                // The logs are about to go, and a 500 cannot be understood without them.
                child.err()
                        .lines()
                        .dropWhile(line -> !line.contains("Z ERROR "))
                        .limit(30)
                        .forEach(System.err::println);
            }
        } catch (InterruptedException _) {
            children.forEach(child -> child.process().destroyForcibly());
            Thread.currentThread().interrupt();
        }
        owned.close();
        delete(root);
    }

    public static void delete(Path tree) throws IOException {
        try {
            MoreFiles.deleteRecursively(tree, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            // duplicity's gpg-agent removes its other sockets once the first has gone.
            if (e.getSuppressed().length == 0 || Files.exists(tree)) {
                throw e;
            }
        }
    }

    private Child startServing(String... arguments) throws Exception {
        Checkout.build();
        return startServing(Checkout.LAUNCHER, arguments);
    }

    /// Starts a launcher's `serve` on free ports, and does not wait.
    public Child startServing(Path launcher, String... arguments) throws Exception {
        List<String> all = new ArrayList<>(List.of("serve"));
        all.addAll(List.of(arguments));
        for (String option : List.of("--listen", "--admin-listen")) {
            if (!all.contains(option)) {
                all.addAll(List.of(option, "127.0.0.1:0"));
            }
        }
        return start(launcher, all.toArray(String[]::new));
    }
}
