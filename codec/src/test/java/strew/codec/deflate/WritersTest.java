package strew.codec.deflate;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.testbed.Gzips;
import strew.testbed.Programs;

/// What real compressors write, at every level: whole, in parts that begin anywhere, and damaged.
@Tag("servers")
class WritersTest {
    private static final String GO_PROGRAM = """
            package main

            import ("bytes"; "compress/gzip"; "io"; "os"; "strconv")

            func main() {
                plain, _ := io.ReadAll(os.Stdin)
                for level := gzip.HuffmanOnly; level <= gzip.BestCompression; level++ {
                    var packed bytes.Buffer
                    writer, _ := gzip.NewWriterLevel(&packed, level)
                    writer.Write(plain)
                    writer.Close()
                    os.WriteFile(strconv.Itoa(level) + ".gz", packed.Bytes(), 0600)
                }
            }
            """;

    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource({"gzip, 1, 9", "pigz, 0, 9", "libdeflate-gzip, 1, 12"})
    void aProgramsStreamsAreTaken(String program, int least, int most) throws Exception {
        for (int level : IntStream.rangeClosed(least, most).toArray()) {
            check(program, level, run(Programs.find(program).toString(), "-c", "-" + level));
        }
    }

    @Test
    void gosStreamsAreTaken() throws Exception {
        Files.writeString(folder.resolve("main.go"), GO_PROGRAM);
        run(Programs.find("go").toString(), "run", "main.go");
        for (int level = -2; level <= 9; level++) {
            check("Go", level, Files.readAllBytes(folder.resolve(level + ".gz")));
        }
    }

    private byte[] run(String... command) throws Exception {
        Path plain = folder.resolve("plain");
        if (!Files.exists(plain)) {
            Files.write(plain, plain());
        }
        Process process = new ProcessBuilder(List.of(command))
                .directory(folder.toFile())
                .redirectInput(plain.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        byte[] out = process.getInputStream().readAllBytes();
        assertThat(process.waitFor()).isZero();
        return out;
    }

    /// With noise for stored blocks, and zeros for the longest matches.
    private static byte[] plain() {
        byte[] noise = new byte[150_000];
        new Random(1).nextBytes(noise);
        var out = new ByteArrayOutputStream();
        List.of(Gzips.text(1, 400_000), noise, new byte[100_000], Gzips.text(2, 700_000))
                .forEach(out::writeBytes);
        return out.toByteArray();
    }

    private static void check(String writer, int level, byte[] stream) {
        Random random = new Random(level);
        RoundTrip trip = new RoundTrip(4096);
        assertThat(trip.run(stream)).as("%s at %d", writer, level).isGreaterThan(0.97);
        int border = random.nextInt(stream.length / 2);
        assertThat((1 - trip.run(stream, border)) * stream.length)
                .as("what stays plain of %s at %d, before the first header after %d", writer, level, border)
                .isLessThan(200_000);
        trip.run(
                Mutations.apply(random, stream, 5),
                random.ints(3, 0, stream.length / 2).sorted().toArray());
    }
}
