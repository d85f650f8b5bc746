package strew.codec.deflate;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/// Finds the DEFLATE streams in one write, a chunk at a time, and reads their tokens. It takes any bytes: where a
/// stream breaks off, it looks for the next.
final class Tokenizer {
    /// Room for what waits from the last chunk, and for reads beyond the end, whose results are not used.
    private static final int MARGIN = Containers.MOST_HEADER_BYTES + 2 * Long.BYTES;

    private static final int MOST_TOKEN_BITS = 48;

    /// What each find costs of the allowance, so that false ones use it up.
    private static final int SEARCH_A_FIND = 256;

    /// What one chunk held.
    ///
    /// @param pieces those that ended in it. Each begins in it, or else has only tokens that begin before it
    /// @param weight what those and their tokens count for
    /// @param suitable whether enough of it is DEFLATE, with tokens that are not too many
    record Outcome(List<Piece> pieces, int weight, boolean suitable) {}

    private enum State {
        SEEKING,
        AT_HEADER,
        IN_BLOCK
    }

    private final DeflateSettings settings;
    private final BooleanSupplier hasMemory;
    private final List<Piece> pieces = new ArrayList<>();
    private @Nullable TokenChunker tokens;
    private State state = State.SEEKING;
    private BlockCode code = BlockCode.STORED;
    private boolean lastBlock;
    private int storedLeft;
    private int searchLeft;
    private long streamStart;
    /// The bit of the write at which the block's tokens begin.
    private long blockStart;

    private byte[] window = new byte[0];
    private int length;
    /// How many bytes of the write come before the window.
    private long base;
    /// The next bit to read. After a container's header it may lie beyond the window.
    private int bit;
    /// The next magic number in the window, kept so that no byte is scanned twice.
    private int magic;
    /// What this chunk's tokens may still count for. Below zero they are read and dropped.
    private int room;

    /// @param hasMemory is asked before the first token is kept
    Tokenizer(DeflateSettings settings, int searchAllowance, BooleanSupplier hasMemory) {
        this.settings = settings;
        this.searchLeft = searchAllowance;
        this.hasMemory = hasMemory;
    }

    /// Null until it has found a stream.
    @Nullable
    TokenChunker tokens() {
        return tokens;
    }

    Outcome feed(byte[] bytes, int offset, int count) {
        int border = append(bytes, offset, count);
        room = settings.tokenAllowance(count);
        pieces.clear();
        magic = -1;
        int streamBits = 0;
        for (boolean more = true; more; ) {
            int from = bit;
            boolean inStream = state != State.SEEKING;
            int stop = bit < border ? border : Integer.MAX_VALUE;
            more = switch (state) {
                case SEEKING -> seek();
                case AT_HEADER -> readHeader();
                case IN_BLOCK -> readPiece(stop);
            };
            streamBits += inStream ? (more ? bit : Math.max(from, length * Byte.SIZE)) - from : 0;
        }
        return new Outcome(
                List.copyOf(pieces),
                settings.tokenAllowance(count) - room,
                tokens != null && room >= 0 && streamBits / Byte.SIZE > count / 4);
    }

    /// Keeps the bytes that have yet to be read, and gives the bit at which the new ones begin.
    private int append(byte[] bytes, int offset, int count) {
        int done = Math.min(length, bit >>> 3);
        int kept = length - done;
        System.arraycopy(window, done, window, 0, kept);
        if (window.length < count + 2 * MARGIN) {
            window = Arrays.copyOf(window, count + 2 * MARGIN);
        }
        System.arraycopy(bytes, offset, window, kept, count);
        base += done;
        bit -= done * Byte.SIZE;
        length = kept + count;
        return kept * Byte.SIZE;
    }

    // Each step tells whether the next can be taken without more bytes.

    private boolean seek() {
        int from = Bits.bytesFor(bit);
        int to = Math.max(from, length - Containers.MAGIC_BYTES + 1);
        magic = magic >= from ? magic : Containers.findMagic(window, from, to);
        int searchTo = Math.clamp(length - BlockCode.MOST_HEADER_BYTES, from, Math.min(magic, from + searchLeft));
        int found = BlockFinder.find(window, from, searchTo);
        if (found != BlockFinder.NONE) {
            searchLeft = Math.max(0, searchLeft - ((found >>> 3) - from) - SEARCH_A_FIND);
            return beginStream(found);
        }
        searchLeft -= searchTo - from;
        if (magic == to) {
            bit = (searchLeft > 0 ? searchTo : to) * Byte.SIZE;
            return false;
        }
        int header = Containers.headerLength(window, magic, length);
        if (header == Containers.NONE) {
            bit = (magic + 1) * Byte.SIZE;
            return true;
        }
        if (header > length - magic && length - magic < Containers.MOST_HEADER_BYTES) {
            bit = magic * Byte.SIZE;
            return false;
        }
        return beginStream((magic + header) * Byte.SIZE);
    }

    private boolean beginStream(int at) {
        bit = at;
        streamStart = base + (at >>> 3);
        state = State.AT_HEADER;
        return true;
    }

    /// It may have lain within a stored block of another stream, or have been cut by a container's own framing.
    private boolean endStream() {
        searchLeft = Math.max(searchLeft, DeflateSettings.searchAllowance(base + (bit >>> 3) - streamStart));
        state = State.SEEKING;
        return true;
    }

    private boolean breakOff() {
        bit++;
        return endStream();
    }

    private boolean readHeader() {
        int left = length * Byte.SIZE - bit;
        if (left < 3) {
            return false;
        }
        long start = Bits.peek(window, bit);
        int end = bit + 3;
        BlockCode next = null;
        switch (Bits.low(start >>> 1, 2)) {
            case 0 -> {
                long lengths = Bits.longAt(window, Bits.bytesFor(end));
                storedLeft = Bits.low(lengths, 16);
                next = Bits.low(lengths ^ (lengths >>> 16), 16) == 0xffff ? BlockCode.STORED : null;
                end = (Bits.bytesFor(end) + Integer.BYTES) * Byte.SIZE;
            }
            case 1 -> next = BlockCode.FIXED;
            case 2 -> {
                next = BlockCode.read(window, end);
                end += next == null ? 0 : next.header().bits();
            }
            default -> {
                return breakOff();
            }
        }
        if (next == null || end - bit > left) {
            return left >= BlockCode.MOST_HEADER_BYTES * Byte.SIZE && breakOff();
        }
        if (tokens == null && !hasMemory.getAsBoolean()) {
            searchLeft = 0;
            return breakOff();
        }
        tokens = tokens == null ? new TokenChunker(settings) : tokens;
        code = next;
        lastBlock = (start & 1) != 0;
        bit = end;
        blockStart = base * Byte.SIZE + end;
        state = State.IN_BLOCK;
        return true;
    }

    /// Reads the block's tokens that begin before `stop`.
    private boolean readPiece(int stop) {
        TokenChunker out = requireNonNull(tokens);
        int from = bit;
        long first = out.tokens();
        boolean stored = code.header().kind() == BlockHeader.Kind.STORED;
        if (stored) {
            readLiterals(out, stop);
        } else {
            readTokens(out, stop);
        }
        if (out.tokens() > first) {
            room -= Piece.WEIGHT;
            long before = base * Byte.SIZE;
            int count = (int) (out.tokens() - first);
            pieces.add(
                    new Piece(code.header(), before + from == blockStart, before + from, before + bit, first, count));
        }
        if (bit >= stop) {
            return true;
        }
        return stored ? storedLeft == 0 && endBlock() : readEndOfBlock();
    }

    private void readLiterals(TokenChunker out, int stop) {
        int from = bit >>> 3;
        int count = Math.min(storedLeft, Math.min(length, stop >>> 3) - from);
        room -= count;
        for (int i = 0; i < count && room >= 0; i++) {
            out.literal(window[from + i] & 0xff);
        }
        storedLeft -= count;
        bit += count * Byte.SIZE;
    }

    /// It stops at anything that is not a whole, valid token.
    private void readTokens(TokenChunker out, int stop) {
        Huffman literals = code.literals();
        Huffman distances = code.distances();
        int end = length * Byte.SIZE;
        int at = bit;
        int left = room;
        while (at < stop) {
            long bits = Bits.peek(window, at);
            int found = literals.decode(bits);
            int symbol = found >>> 4;
            int used = found & 15;
            if (symbol < Alphabet.END_OF_BLOCK) {
                if (found == 0 || at + used > end) {
                    break;
                }
                if (--left >= 0) {
                    out.literal(symbol);
                }
            } else {
                if (symbol == Alphabet.END_OF_BLOCK || symbol >= Alphabet.LITERALS_AND_LENGTHS) {
                    break;
                }
                int extra = Alphabet.lengthExtraBits(symbol);
                int matchLength = Alphabet.lengthBase(symbol) + Bits.low(bits >>> used, extra);
                used += extra;
                found = distances.decode(bits >>> used);
                symbol = found >>> 4;
                used += found & 15;
                extra = Alphabet.distanceExtraBits(symbol);
                int distance = Alphabet.distanceBase(symbol) + Bits.low(bits >>> used, extra);
                used += extra;
                if (found == 0 || symbol >= Alphabet.DISTANCES || at + used > end) {
                    break;
                }
                left -= TokenChunker.MATCH_BYTES;
                if (left >= 0) {
                    out.match(matchLength, distance);
                }
            }
            at += used;
        }
        bit = at;
        room = left;
    }

    private boolean readEndOfBlock() {
        int left = length * Byte.SIZE - bit;
        int found = code.literals().decode(Bits.peek(window, bit));
        if (found >>> 4 != Alphabet.END_OF_BLOCK || (found & 15) > left) {
            return left >= MOST_TOKEN_BITS && breakOff();
        }
        bit += found & 15;
        return endBlock();
    }

    private boolean endBlock() {
        state = State.AT_HEADER;
        return !lastBlock || endStream();
    }
}
