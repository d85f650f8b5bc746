package strew.store.pack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import com.google.common.collect.AbstractIterator;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import strew.codec.BadSharesException;
import strew.codec.ChunkId;
import strew.codec.Secret;
import strew.codec.Shares;
import strew.codec.dispersal.Payload;
import strew.codec.dispersal.Scheme;
import strew.store.catalog.Records;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Sealer;
import strew.store.pool.Pool;

/// The tail of a pack: its chunks' ids and lengths, then a footer of fixed length that says how long that table is.
///
/// Both are sealed to the pack's name and dispersed like a recipe, so the index can be rebuilt from the packs alone.
public final class PackTable {
    /// About what a chunk's entry, and its rows in a transaction, take of the heap.
    public static final int MEMORY_A_CHUNK = 768;

    private static final byte VERSION = 2;
    private static final int USUAL_ENTRY_BYTES = ChunkId.BYTES + 2 * Integer.BYTES + Long.BYTES;

    /// One chunk. `length` is that of each share, and the shares lie end to end from the start of the blob.
    public record Entry(ChunkId id, int length, Holding holding) {}

    /// A chunk, and where it lies in its pack.
    public record Located(ChunkId id, PackId pack, int ordinal, int offset, int length, Holding holding) {
        Copy copy() {
            return new Copy(pack, ordinal, offset, length, holding);
        }
    }

    private PackTable() {}

    /// About the most memory that decoding a pack's table takes, besides the shares.
    public static long memory(Pool pool, Pack pack) {
        return 3L * pool.k() * pack.tailLength() + (long) USUAL_ENTRY_BYTES * pack.chunks();
    }

    /// The same with them.
    public static long memoryToRead(Pool pool, Pack pack) {
        return (long) pool.n() * pack.tailLength() + memory(pool, pack);
    }

    /// Each cloud's tail.
    static byte[][] encode(Sealer sealer, Pool pool, PackId id, List<Entry> entries, RandomGenerator random) {
        Scheme scheme = pool.metadataScheme();
        int length = entries.stream()
                .mapToInt(
                        entry -> ChunkId.BYTES + Integer.BYTES + entry.holding().writtenBytes())
                .sum();
        ByteBuffer out = ByteBuffer.allocate(1 + length).put(VERSION);
        for (Entry entry : entries) {
            entry.id().write(out);
            entry.holding().write(out.putInt(entry.length()));
        }
        byte[][] table = disperse(sealer, scheme, tableName(id), Zstd.compress(out.array(), 1), random);
        byte[][] footer = disperse(sealer, scheme, footerName(id), Ints.toByteArray(table[0].length), random);
        return IntStream.range(0, table.length)
                .mapToObj(i -> Bytes.concat(table[i], footer[i]))
                .toArray(byte[][]::new);
    }

    /// Reads the table from shares that end where the blobs do. Entries are made as they are asked for, since a pack
    /// may have a hundred thousand.
    public static Iterator<Located> decode(Sealer sealer, Pool pool, PackId id, Shares tail) throws BadSharesException {
        Scheme scheme = pool.metadataScheme();
        int footerLength = scheme.shareLength(Integer.BYTES + Sealer.OVERHEAD);
        int footerAt = tail.length() - footerLength;
        int tableLength =
                Ints.fromByteArray(rebuild(sealer, scheme, footerName(id), tail.slice(footerAt, footerLength)));
        byte[] table = rebuild(sealer, scheme, tableName(id), tail.slice(footerAt - tableLength, tableLength));
        ByteBuffer in = ByteBuffer.wrap(Zstd.decompress(table));
        Records.checkVersion(in.get(), VERSION, "A pack's table");
        return locate(id, new AbstractIterator<>() {
            @Override
            protected @Nullable Entry computeNext() {
                return in.hasRemaining() ? new Entry(ChunkId.read(in), in.getInt(), Holding.read(in)) : endOfData();
            }
        });
    }

    /// Places a whole table's entries end to end.
    static Iterator<Located> locate(PackId id, Iterator<Entry> entries) {
        return new Iterator<>() {
            private int ordinal;
            private int offset;

            @Override
            public boolean hasNext() {
                return entries.hasNext();
            }

            @Override
            public Located next() {
                Entry entry = entries.next();
                Located chunk = new Located(entry.id(), id, ordinal++, offset, entry.length(), entry.holding());
                offset += entry.length();
                return chunk;
            }
        };
    }

    private static byte[][] disperse(Sealer sealer, Scheme scheme, String name, byte[] plain, RandomGenerator random) {
        return scheme.disperse(secret(name), Payload.raw(sealer.seal(name, plain)), random);
    }

    private static byte[] rebuild(Sealer sealer, Scheme scheme, String name, Shares shares) throws BadSharesException {
        try {
            return sealer.open(name, scheme.rebuild(secret(name), shares).toByteArray());
        } catch (BrokenSealException e) {
            throw new BadSharesException(name + " " + e.getMessage());
        }
    }

    /// This secret is public: the seal is what protects the table.
    private static Secret secret(String name) {
        return Secret.of(Hashing.sha256().hashString(name, UTF_8).asBytes());
    }

    private static String tableName(PackId id) {
        return id.name() + "#table";
    }

    private static String footerName(PackId id) {
        return id.name() + "#footer";
    }
}
