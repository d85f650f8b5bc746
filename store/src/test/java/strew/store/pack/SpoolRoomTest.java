package strew.store.pack;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.UNAVAILABLE;
import static strew.store.TestStore.assertFails;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.BlobContent;
import strew.store.keys.Keyring;
import strew.store.runtime.Folder;
import strew.store.runtime.Host;
import strew.store.runtime.SystemHost;

/// The spool's bounds, on a real directory whose disk seems to be filling up.
class SpoolRoomTest {
    private static final int MIB = 1 << 20;
    private static final Spool.Blob BLOB = new Spool.Blob(new PackId(1, 2), 3);

    @TempDir
    private Path root;

    private final Host host = new SystemHost();
    private long free = 1L << 40;

    private Spool spool(long limit) {
        Folder real = host.folder(root);
        Folder filling = new Folder() {
            @Override
            public void write(String name, BlobContent content) throws IOException {
                real.write(name, content);
                if (content.length() > free) {
                    throw new IOException("No space left on device");
                }
            }

            @Override
            public byte[] read(String name, int offset, int length) throws IOException {
                return real.read(name, offset, length);
            }

            @Override
            public long size(String name) {
                return real.size(name);
            }

            @Override
            public void delete(String name) throws IOException {
                real.delete(name);
            }

            @Override
            public Stream<String> list() throws IOException {
                return real.list();
            }

            @Override
            public long free() {
                return free;
            }
        };
        return new Spool(filling, Keyring.create(host), limit);
    }

    @Test
    void uploadsInProgressTogetherLeaveTheCatalogItsRoom() {
        free = (1L << 30) + 5 * MIB;
        Spool spool = spool(100 * MIB);
        try (Spool.Room first = spool.reserve(3 * MIB);
                Spool.Room second = spool.reserve(3 * MIB)) {
            assertThat(first.lack()).isNull();
            assertThat(second.lack()).contains("1 GiB free");
        }
        try (Spool.Room later = spool.reserve(3 * MIB)) {
            assertThat(later.lack()).isNull();
        }
    }

    @Test
    void aWriteThatFailsLeavesNothing() {
        free = 10;
        Spool spool = spool(MIB);
        assertFails(UNAVAILABLE, "No space left", () -> spool.write(BLOB, BlobContent.of(new byte[100])));
        assertThat(root).isEmptyDirectory();
        assertThat(spool.used()).isZero();
    }

    @Test
    void filesThatOthersRemoveGiveTheirRoomBackAndStrangersAreIgnored() throws IOException {
        Spool spool = spool(MIB);
        spool.write(BLOB, BlobContent.of(new byte[MIB]));
        assertThat(spool.lackOfRoom(1)).contains("spool_size");
        try (Stream<Path> files = Files.list(root)) {
            Files.move(files.findFirst().orElseThrow(), root.resolve("notes.txt"));
        }
        spool.recount();
        assertThat(spool.lackOfRoom(MIB)).isNull();
    }
}
