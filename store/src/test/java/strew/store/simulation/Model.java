package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import strew.store.Description;
import strew.store.TestStore;
import strew.testbed.Gzips;

/// What the store should hold: a plain map, in which a write that failed may or may not have happened.
final class Model {
    static final String ABSENT = "absent";

    /// Where an object is.
    record Name(String bucket, String key) {}

    /// @param span null unless it was acknowledged
    private record Write(String version, Instant began, Span span) {}

    private final World world;
    private final List<byte[]> blocks;
    /// Apart from the world's draws, so that the tests with a fixed seed keep their shapes.
    private final SplittableRandom archives;

    private final Map<String, byte[]> contents = new HashMap<>();
    private final Map<Name, List<String>> possible = new HashMap<>();

    private final Map<Name, List<String>> sinceAcknowledged = new HashMap<>();

    private final Map<Name, List<String>> attempts = new HashMap<>();
    private final Map<Name, Integer> lastAcknowledged = new HashMap<>();
    private final Map<Name, List<Write>> writes = new HashMap<>();

    Model(World world) {
        this.world = world;
        this.archives = new SplittableRandom(world.seed);
        this.blocks = IntStream.range(0, 8)
                .mapToObj(_ -> TestStore.random(world.random.nextLong(), world.random.nextInt(2500)))
                .toList();
    }

    /// Bytes from a few blocks, so that writes keep meeting each other's chunks, live and dead.
    byte[] someBytes() {
        byte[][] pieces = new byte[world.random.nextInt(4)][];
        Arrays.setAll(pieces, _ -> world.chance(0.1) ? new byte[900] : world.pick(blocks));
        return archives.nextInt(8) == 0 ? someGzip() : Bytes.concat(pieces);
    }

    /// One of a few versions of a text, long enough for a section or two.
    byte[] someGzip() {
        byte[] text = Gzips.text(world.seed, 5000 + Math.floorMod(world.seed * 997, 6000));
        return Gzips.gzip(
                Gzips.edited(text, archives.nextInt(4), 2), 6, Deflater.DEFAULT_STRATEGY, 2000 << archives.nextInt(3));
    }

    /// Gives a new version, which travels as the object's ETag.
    String register(byte[] bytes) {
        String version = "v" + contents.size();
        contents.put(version, bytes);
        return version;
    }

    /// Registers the bytes.
    Description describe(byte[] bytes) {
        return new Description(register(bytes), new TreeMap<>());
    }

    /// The number that the next version gets.
    int registered() {
        return contents.size();
    }

    static int numberOf(String version) {
        return Integer.parseInt(version.substring(1));
    }

    byte[] bytesOf(String version) {
        return contents.get(version);
    }

    void attempted(Name name, String version) {
        attempts(name).add(version);
        writes.computeIfAbsent(name, _ -> new ArrayList<>()).add(new Write(version, world.now(), null));
        possible(name).add(version);
        sinceAcknowledged
                .computeIfAbsent(name, _ -> new ArrayList<>(List.of(ABSENT)))
                .add(version);
    }

    void acknowledged(Name name, String version) {
        Instant began = writes.get(name).removeLast().began();
        writes.get(name).add(new Write(version, began, Span.since(world, began)));
        lastAcknowledged.put(name, attempts(name).lastIndexOf(version));
        possible.put(name, new ArrayList<>(List.of(version)));
        sinceAcknowledged.put(name, new ArrayList<>(List.of(version)));
    }

    /// Readers of a shared catalog see writes before they are acknowledged, and those may go with the database.
    void forgetWhatWasSeen() {
        sinceAcknowledged.forEach((name, versions) -> possible.put(name, new ArrayList<>(versions)));
    }

    void seenInLostDatabase(Name name, String version) {
        assertThat(sinceAcknowledged.getOrDefault(name, List.of(ABSENT)))
                .as("what %s may have been", name)
                .contains(version);
    }

    /// What it may have been at a past moment.
    List<String> possibleAt(Name name, Instant moment) {
        List<String> versions = new ArrayList<>(List.of(ABSENT));
        for (Write write : writes.getOrDefault(name, List.of())) {
            if (write.span() != null && write.span().precedes(moment)) {
                versions.clear();
            }
            if (Span.since(world, write.began()).mayPrecede(moment)) {
                versions.add(write.version());
            }
        }
        return versions;
    }

    boolean mayBe(Name name, String version) {
        return possible(name).contains(version);
    }

    /// Once a version has been seen, no earlier one may come back.
    void seen(Name name, String version) {
        List<String> versions = possible(name);
        assertThat(versions).as("what %s may be", name).contains(version);
        versions.subList(0, versions.indexOf(version)).clear();
    }

    /// A place in the name's attempts, for [#isNoOlder].
    int lastAcknowledged(Name name) {
        return lastAcknowledged.getOrDefault(name, 0);
    }

    boolean isNoOlder(Name name, String version, int place) {
        return attempts(name).lastIndexOf(version) >= place;
    }

    private List<String> attempts(Name name) {
        return attempts.computeIfAbsent(name, _ -> new ArrayList<>(List.of(ABSENT)));
    }

    private List<String> possible(Name name) {
        return possible.computeIfAbsent(name, _ -> new ArrayList<>(List.of(ABSENT)));
    }
}
