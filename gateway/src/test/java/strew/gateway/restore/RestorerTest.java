package strew.gateway.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.store.Description;
import strew.store.StoreException;
import strew.store.kit.KitReader;

/// Each object holds its own key, except a folder marker, which is empty.
class RestorerTest {
    private static final Instant MODIFIED = Instant.parse("2020-02-03T04:05:06.789Z");

    @TempDir
    private Path around;

    private final Map<String, String> failures = new ConcurrentHashMap<>();
    private Function<String, KitReader.Body> bodies = key -> out -> out.write(content(key));

    @Test
    void noKeyReachesOutsideTheFolderOrCostsAnotherItsPlace() throws IOException {
        List<String> unfit = List.of(
                "../escaped",
                "a/../../escaped",
                around + "/absolute",
                ".",
                "..",
                "x//y",
                "./z",
                "nul\0",
                "../up/",
                "/",
                "n".repeat(300),
                "n".repeat(300) + "/file",
                "both",
                Destination.DRAFTS + "/lock",
                "full/");
        List<String> fit =
                List.of("both.txt", "both/inner", "both/inner2", "empty/", "full/file", "..dots", "line\nbreak");
        Restorer ended = restore("", false, Stream.concat(unfit.stream(), fit.stream()));
        assertThat(failures).containsOnlyKeys(unfit);
        assertThat(ended.restored).hasValue(fit.size());
        assertThat(files())
                .containsExactlyInAnyOrder(
                        "to/both.txt",
                        "to/both/inner",
                        "to/both/inner2",
                        "to/full/file",
                        "to/..dots",
                        "to/line\nbreak");
        assertThat(around.resolve("to/empty")).isEmptyDirectory();
        assertThat(around.resolve("to/both/inner")).hasContent("both/inner");
        assertThat(Files.getLastModifiedTime(around.resolve("to/both/inner")).toInstant())
                .isEqualTo(MODIFIED);
    }

    @Test
    void nothingIsWrittenThroughALinkEvenWhenOverwriting() throws IOException {
        Path outside = Files.createDirectory(around.resolve("outside"));
        Path kept = Files.writeString(outside.resolve("kept"), "kept");
        Path to = Files.createDirectory(around.resolve("to"));
        Files.createSymbolicLink(to.resolve("folder"), outside);
        Files.createSymbolicLink(to.resolve("file"), kept);
        Files.createSymbolicLink(to.resolve("dangling"), outside.resolve("new"));
        List<String> keys = List.of("folder/kept", "folder/sub/new", "folder/marker/", "file", "dangling");
        restore("", true, keys.stream());
        assertThat(failures).containsOnlyKeys(keys);
        assertThat(outside.toFile().list()).containsExactly("kept");
        assertThat(kept).hasContent("kept");
    }

    @Test
    void aSecondRunGoesOnAndOverwritesOnlyWhenAsked() throws IOException {
        Path drafts = Files.createDirectories(around.resolve("to").resolve(Destination.DRAFTS));
        Files.writeString(drafts.resolve("1.part"), "left by a kill");
        Path mine = Files.writeString(around.resolve("to/mine"), "precious");
        Function<String, KitReader.Body> whole = bodies;
        bodies = key -> !key.equals("in/cut")
                ? whole.apply(key)
                : out -> {
                    out.write(new byte[1 << 20]);
                    throw new StoreException(StoreException.Reason.UNAVAILABLE, "Too few clouds answer.");
                };
        List<String> keys = List.of("in/", "in/cut", "in/mine", "in/whole");
        restore("in/", false, keys.stream());
        assertThat(failures).containsOnlyKeys("in/cut", "in/mine");
        assertThat(files()).containsExactlyInAnyOrder("to/mine", "to/whole");
        assertThat(mine).hasContent("precious");

        bodies = whole;
        Restorer second = restore("in/", true, keys.stream());
        assertThat(failures).isEmpty();
        assertThat(second.restored).hasValue(2);
        assertThat(mine).hasContent("in/mine");
        assertThat(around.resolve("to").toFile().list()).containsExactlyInAnyOrder("cut", "mine", "whole");
    }

    @Test
    void smallObjectsAreFetchedManyAtOnceAndNoMore() throws IOException {
        var full = new CountDownLatch(Restorer.SLOTS);
        var running = new AtomicInteger();
        bodies = _ -> _ -> {
            assertThat(running.incrementAndGet()).isLessThanOrEqualTo(Restorer.SLOTS);
            full.countDown();
            assertThat(Uninterruptibles.awaitUninterruptibly(full, Duration.ofSeconds(20)))
                    .isTrue();
            running.decrementAndGet();
        };
        assertThat(restore("", false, IntStream.range(0, 100).mapToObj(i -> "k" + i)).restored)
                .hasValue(100);
    }

    private static byte[] content(String key) {
        return key.endsWith("/") && !key.equals("full/") ? new byte[0] : key.getBytes(UTF_8);
    }

    private Restorer restore(String prefix, boolean overwrite, Stream<String> keys) throws IOException {
        failures.clear();
        try (var destination = new Destination(around.resolve("to"), overwrite);
                var restoration = new Restorer(destination, prefix, _ -> {}, failures::put)) {
            keys.sorted()
                    .forEach(key -> restoration.visit(
                            new KitReader.Item(
                                    key, content(key).length, MODIFIED, new Description("", new TreeMap<>())),
                            bodies.apply(key)));
            return restoration;
        }
    }

    private List<String> files() throws IOException {
        try (Stream<Path> paths = Files.walk(around)) {
            return paths.filter(path -> !Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS))
                    .map(path -> around.relativize(path).toString())
                    .toList();
        }
    }
}
