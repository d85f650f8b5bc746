package strew.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.codec.ChunkKind;
import strew.codec.chunking.Chunkers;
import strew.codec.dispersal.Schemes;
import strew.store.catalog.RocksCatalog;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.pack.Pack;
import strew.store.pack.PackRows;
import strew.store.pool.PoolRecord;

/// Whatever strew can store is in some fixture. A failure here calls for a new one beside the others, as
/// `docs/format.md` describes.
class FixtureCoverageTest {
    private static final Path FIXTURES = Path.of("../it/src/test/resources/fixtures");
    /// Their rows mean nothing once the gateways that wrote them have ended.
    private static final Set<Table> TRANSIENT = EnumSet.of(Table.CONDEMNED, Table.GATEWAY);

    private static final List<String> FILES = new ArrayList<>();
    /// New in format 2, which has no archive yet.
    private static final List<Table> NEW = List.of(
            Table.HINT, Table.OWNED, Table.REMOVED, Table.REMOVED_PARTS, Table.REMOVED_BUCKET, Table.UNDO, Table.JOB);

    private static final List<Row> ROWS = new ArrayList<>();
    private static final List<PoolRecord> POOLS_IN_USE = new ArrayList<>();
    private static final List<Pack> PACKS = new ArrayList<>();

    @BeforeAll
    static void readFixtures(@TempDir Path folder) throws IOException {
        try (Stream<Path> archives = Files.list(FIXTURES)) {
            for (Path archive : archives.toList()) {
                unpackCatalogs(archive, folder.resolve(archive.getFileName()));
            }
        }
        try (Stream<Path> files = Files.walk(folder)) {
            files.filter(file -> file.endsWith("catalog")).toList().forEach(FixtureCoverageTest::readCatalog);
        }
    }

    @Test
    void everyTableHasARow() {
        assertThat(Stream.of(Table.values()).filter(table -> ROWS.stream().noneMatch(row -> table.holds(row.key()))))
                .filteredOn(table -> !NEW.contains(table))
                .containsExactlyInAnyOrderElementsOf(TRANSIENT);
    }

    @Test
    void everyKindOfRowIsThereInTheTablesThatHaveSeveral() {
        List<String> keys = ROWS.stream()
                .map(row -> new String(row.key().bytes(), ISO_8859_1))
                .toList();
        assertThat("""
                Sauthority Slast-kit Slast-audit Slast-pool Spublished Sremoved/.+ Sjournal Skeys Sscrub Sschedule
                D.{8}access D.{8}cors D.{8}tags ph.+ pm.+ md.+ ms.+ mr ljournal llast Skeyring/.+
                tobjects tlogical tp.+ tb.+ tn.+ tk.{8}OBJECTS tk.{8}BYTES tk.{8}PART_BYTES tk.{8}CHANGES
                tk.{8}LAST_WRITE""".split("\\s"))
                .filteredOn(kind -> keys.stream().noneMatch(key -> key.matches("(?s)" + kind)))
                .isEmpty();
    }

    @Test
    void everySchemeAndChunkerHoldsData() {
        assertThat(POOLS_IN_USE).map(PoolRecord::scheme).containsAll(Schemes.NAMES);
        assertThat(POOLS_IN_USE).map(PoolRecord::chunker).containsAll(Chunkers.NAMES);
        assertThat(POOLS_IN_USE).map(PoolRecord::tenantsApart).contains(true, false);
    }

    @Test
    void thereArePacksOfEveryKindAndState() {
        assertThat(PACKS).map(Pack::kind).contains(ChunkKind.values());
        assertThat(PACKS).map(Pack::live).contains(true, false);
        assertThat(PACKS).map(Pack::whole).contains(true, false);
        assertThat(PACKS).map(Pack::keyId).contains(0, 1);
    }

    @Test
    void everyKindOfBlobAndFileIsThere() {
        assertThat("""
                store keys/.+ escrow/.+ epochs/.+ journal/.+ checkpoints/.+\\.manifest checkpoints/.+\\.\\d{8} packs/.+
                published/heads/.+ published/blobs/.+ state/recipes/.+ catalog/.+\\.sst catalog/.+\\.log recovery\\.key
                enclave-.+\\.key .+\\.kit .+\\.export""".split("\\s"))
                .filteredOn(kind -> FILES.stream().noneMatch(file -> file.matches(".*/" + kind)))
                .isEmpty();
    }

    private static void unpackCatalogs(Path archive, Path folder) throws IOException {
        try (var zip = new ZipFile(archive.toFile())) {
            for (ZipEntry entry : zip.stream().toList()) {
                FILES.add(entry.getName());
                if (entry.getName().contains("/state/catalog/")) {
                    Path file = folder.resolve(entry.getName());
                    Files.createDirectories(file.getParent());
                    Files.copy(zip.getInputStream(entry), file);
                }
            }
        }
    }

    private static void readCatalog(Path directory) {
        try (var catalog = new RocksCatalog(directory)) {
            Stream.of(Table.values()).forEach(table -> catalog.rows(table.key()).forEach(ROWS::add));
            List<PoolRecord> pools = PoolRecord.all(catalog);
            for (Pack pack : PackRows.all(catalog)) {
                PACKS.add(pack);
                pools.stream()
                        .filter(pool -> pool.id() == pack.pool() && pack.live() && pack.kind() == ChunkKind.DATA)
                        .forEach(POOLS_IN_USE::add);
            }
        }
    }
}
