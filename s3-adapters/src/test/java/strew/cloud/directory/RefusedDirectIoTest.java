package strew.cloud.directory;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.cloud.CloudContract.random;

import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import strew.cloud.BlobContent;

/// The buffers are the whole process's.
@Isolated
class RefusedDirectIoTest {
    enum Refusal {
        BY_THE_KERNEL,
        BY_THE_JDK,
        AT_THE_FIRST_TRANSFER
    }

    private final byte[] bytes = random(DirectTransfer.LEAST_BYTES + 1);
    private int tries;

    @TempDir
    Path root;

    @ParameterizedTest
    @EnumSource
    void everyTransferGoesThroughThePageCacheInstead(Refusal refusal) throws IOException {
        Path file = root.resolve("blob");
        refusing(refusal).write(file, BlobContent.of(bytes));
        assertThat(file).hasBinaryContent(bytes);

        assertThat(refusing(refusal).read(file, 1, bytes.length - 1))
                .isEqualTo(Arrays.copyOfRange(bytes, 1, bytes.length));
        try (FileChannel opened = FileChannel.open(file)) {
            assertThat(refusing(refusal).readWhole(file, opened, bytes.length)).isEqualTo(bytes);
        }
        assertThat(tries).isEqualTo(3);
    }

    @Test
    void aRefusalIsRememberedAndOtherFailuresAreNot() throws IOException {
        Path file = Files.write(root.resolve("blob"), bytes);
        Transfers transfers = refusing(Refusal.BY_THE_KERNEL);
        assertThatThrownBy(() -> transfers.read(file, 1, bytes.length)).isInstanceOf(EOFException.class);
        assertThatThrownBy(() -> transfers.write(file, BlobContent.of(new byte[bytes.length])))
                .isInstanceOf(FileAlreadyExistsException.class);

        assertThat(transfers.read(file, 0, bytes.length)).isEqualTo(bytes);
        assertThat(transfers.read(file, 0, bytes.length)).isEqualTo(bytes);
        assertThat(tries).isEqualTo(3);
    }

    private Transfers refusing(Refusal refusal) {
        return new Transfers(root, () -> true, (file, options) -> refuse(refusal, file, List.of(options)));
    }

    private FileChannel refuse(Refusal refusal, Path file, List<OpenOption> options) throws IOException {
        tries++;
        if (options.contains(CREATE_NEW)) {
            Files.createFile(file);
        }
        return switch (refusal) {
            case BY_THE_KERNEL -> throw new FileSystemException(file.toString(), null, "Invalid argument");
            case BY_THE_JDK -> throw new UnsupportedOperationException("Error setting up DirectIO");
            case AT_THE_FIRST_TRANSFER -> {
                FileChannel unusable = FileChannel.open(file, READ);
                unusable.close();
                yield unusable;
            }
        };
    }
}
