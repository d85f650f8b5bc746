package strew.gateway.push;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceFolderTest {
    @ParameterizedTest
    @ValueSource(strings = {"a", "a/b", "a/b/file"})
    void aLinkThatIsSwappedInAfterTheChecksIsNotFollowed(String swapped, @TempDir Path directory) throws IOException {
        for (String tree : new String[] {"pushed", "pushed-not"}) {
            Files.writeString(
                    Files.createDirectories(directory.resolve(tree + "/a/b")).resolve("file"), tree);
        }
        Path root = directory.resolve("pushed").toRealPath();
        Path file = root.resolve("a/b/file");
        try (var folder = new SourceFolder(root, false)) {
            try (InputStream in = folder.open(file)) {
                assertThat(in).hasContent("pushed");
            }

            Files.move(root.resolve(swapped), root.resolve("aside"));
            Files.createSymbolicLink(
                    root.resolve(swapped), directory.resolve("pushed-not").resolve(swapped));

            assertThat(file).hasContent("pushed-not");
            assertThatIOException().isThrownBy(() -> folder.open(file)).withMessageContaining("leads out");
            assertThatIOException().isThrownBy(() -> folder.openResolved(file));
        }
    }
}
