package strew.it;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;

/// The heap that took some data can also look after it. A server that runs out of heap exits.
class SmallHeapTest {
    private static final int FILES = 18_000;
    private static final int BLOCK = 512;

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Layout layout = new Layout(sandbox);

    /// Blocks keep the fingerprints of their dead chunks, which here are larger than the chunks.
    @ParameterizedTest
    @CsvSource({"off, 75", "1MiB, 100"})
    void aTarOfTinyFilesIsCollectedAndRecovered(String blockSize, int percentLeft) throws Exception {
        sandbox.useHeap(40);
        Gateway gateway = layout.fourFolders(3)
                .poolKeys("block_size = '%s'".formatted(blockSize))
                .serveNewStore();
        byte[] later = tar(file -> file % 5 != 0);
        gateway.put("tar", tar(_ -> true));
        gateway.put("tar", later);
        long before = packBytes();

        gateway.admin().complete("{\"kind\": \"gc\", \"grace\": \"PT0S\"}");
        assertThat(packBytes()).isLessThan(before * percentLeft / 100);

        gateway.kill();
        Sandbox.delete(sandbox.dataDirectory().resolve("state"));
        sandbox.strew("recover").assertSuccess();
        Samples.assertSameBytes("the tar", sandbox.serve().get("tar"), later);
    }

    private long packBytes() throws Exception {
        return layout.folder("a").packs().stream()
                .mapToLong(pack -> pack.toFile().length())
                .sum();
    }

    /// Each header and each file is a chunk that compresses to almost nothing.
    private static byte[] tar(IntPredicate included) {
        int[] files = IntStream.range(0, FILES).filter(included).toArray();
        ByteBuffer tar = ByteBuffer.allocate(files.length * 2 * BLOCK);
        for (int file : files) {
            String name = "file-" + file;
            tar.put(Samples.tarHeader(name, BLOCK))
                    .put(ByteBuffer.allocate(BLOCK).put(0, name.getBytes(US_ASCII)));
        }
        return tar.array();
    }
}
