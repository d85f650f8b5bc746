package strew.keyservice.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DurableFilesTest {
    @TempDir
    Path folder;

    @Test
    void aReplacedFileIsPrivateWhateverItWas() throws IOException {
        Path file = Files.writeString(folder.resolve("key"), "an older and longer text");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
        DurableFiles.writePrivate(file, "new".getBytes(UTF_8));
        assertThat(file).hasContent("new");
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(folder.toFile().list()).containsExactly("key");
    }

    @Test
    void creatingKeepsWhatIsThereAndLeavesNoCopyOfTheSecret() throws IOException {
        Path file = folder.resolve("kit");
        DurableFiles.createPrivate(file, "first".getBytes(UTF_8));
        assertThatThrownBy(() -> DurableFiles.createPrivate(file, "second".getBytes(UTF_8)))
                .isInstanceOf(FileAlreadyExistsException.class);
        assertThat(file).hasContent("first");
        assertThat(folder.toFile().list()).containsExactly("kit");
    }
}
