package strew.cloud.directory;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static strew.cloud.CloudContract.random;
import static strew.cloud.directory.DirectTransfer.BUFFER_BYTES;
import static strew.cloud.directory.DirectTransfer.LEAST_BYTES;

import java.io.EOFException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.cloud.BlobContent;

/// The buffers are the whole process's.
@Isolated
class DirectTransferTest {
    @TempDir
    Path root;

    @BeforeEach
    void needsAFileSystemThatDoesThem() {
        assumeTrue(DirectTransfer.suits(root), "The temporary folder is on neither ext4 nor XFS.");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4095, 4096, BUFFER_BYTES - 1, BUFFER_BYTES, BUFFER_BYTES + 1, 3 * BUFFER_BYTES + 5000})
    void movesAnyLengthAtAnyOffset(int length) throws Exception {
        byte[] bytes = random(length);
        Path file = root.resolve("blob");
        var places = new Random(length);
        int cut = places.nextInt(length);
        try (DirectTransfer transfer = requireNonNull(DirectTransfer.begin(FileChannel::open))) {
            transfer.write(
                    file, new BlobContent(List.of(Arrays.copyOf(bytes, cut), Arrays.copyOfRange(bytes, cut, length))));

            assertThat(Files.mismatch(file, Files.write(root.resolve("plain"), bytes)))
                    .isEqualTo(-1);
            for (int read = 0; read < 20; read++) {
                int from = read == 0 ? 0 : places.nextInt(length);
                int to = read % 2 == 0 ? length : places.nextInt(from, length) + 1;
                assertThat(Arrays.mismatch(transfer.read(file, from, to - from), Arrays.copyOfRange(bytes, from, to)))
                        .isEqualTo(-1);
            }
            for (long from : new long[] {0, cut, length, length + 5000L}) {
                assertThatThrownBy(() -> transfer.read(file, from, (int) Math.max(1, length - from + 1)))
                        .isInstanceOf(EOFException.class);
            }
        }
    }

    @Test
    void goesThroughThePageCacheWhileAllBuffersAreInUse() throws Exception {
        byte[] bytes = random(LEAST_BYTES + 1);
        Path file = root.resolve("blob");
        List<DirectTransfer> hung = Stream.generate(() -> DirectTransfer.begin(FileChannel::open))
                .takeWhile(Objects::nonNull)
                .toList();
        try {
            var transfers = new Transfers(root);
            transfers.write(file, BlobContent.of(bytes));

            assertThat(hung).hasSizeBetween(1, DirectTransfer.MOST_AT_ONCE);
            assertThat(transfers.read(file, 0, bytes.length)).isEqualTo(bytes);
        } finally {
            hung.forEach(DirectTransfer::close);
        }
    }
}
