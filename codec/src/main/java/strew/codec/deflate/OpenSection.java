package strew.codec.deflate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import strew.codec.Manifest;

/// The chunks that may become a section, with their bytes, in case they do not.
final class OpenSection<T> {
    private static final int MOST_CHUNKS = 256;

    private final DeflateSettings settings;
    private final long start;
    private final List<Manifest.Chunk> lines = new ArrayList<>();
    private final List<T> chunks = new ArrayList<>();
    private final List<Piece> pieces = new ArrayList<>();
    private byte[] bytes = new byte[0];
    private int length;
    private int knownLength;
    private int weight;

    /// @param start how many bytes of the write come before it
    OpenSection(DeflateSettings settings, long start) {
        this.settings = settings;
        this.start = start;
    }

    void add(byte[] from, int offset, Manifest.Chunk line, boolean known, T chunk, Tokenizer.Outcome parsed) {
        int needed = length + line.length();
        if (bytes.length < needed) {
            bytes = Arrays.copyOf(bytes, Math.max(needed, Math.min(4 * needed, settings.fullSection())));
        }
        System.arraycopy(from, offset, bytes, length, line.length());
        length = needed;
        knownLength += known ? line.length() : 0;
        weight += parsed.weight();
        lines.add(line);
        chunks.add(chunk);
        for (Piece piece : parsed.pieces()) {
            if (!pieces.isEmpty() && pieces.getLast().endBit() == piece.startBit()) {
                pieces.add(pieces.removeLast().followedBy(piece));
            } else if (piece.startBit() >= start * Byte.SIZE) {
                pieces.add(piece);
            }
        }
    }

    /// Whether it ends with its last chunk. That mostly depends on the chunk alone, so two writes of the same bytes
    /// soon make the same sections, wherever they began.
    boolean ends() {
        Manifest.Chunk last = lines.getLast();
        return length >= settings.fullSection()
                || weight >= settings.fullTokens()
                || lines.size() == MOST_CHUNKS
                || (length >= settings.leastSection()
                        && Math.floorMod(last.fingerprint().hashCode(), settings.sectionSpread()) < last.length());
    }

    int length() {
        return length;
    }

    /// How many bytes of the write come before the next.
    long end() {
        return start + length;
    }

    /// Not if it has no tokens, or if the store has most of its chunks as they are.
    boolean isWorthTokens() {
        return !pieces.isEmpty() && knownLength <= length / 2;
    }

    long firstToken() {
        return pieces.getFirst().firstToken();
    }

    long endToken() {
        return pieces.getLast().endToken();
    }

    /// @param tokens the chunks that hold its tokens
    Section toSection(List<Sectioner.Tokens> tokens) {
        Sectioner.Tokens first = tokens.getFirst();
        Labels labels = new Labels(
                new Manifest(lines),
                Math.clamp(start - first.from(), 0, Integer.MAX_VALUE),
                Math.clamp(tokens.getLast().to() - end(), 0, Integer.MAX_VALUE));
        byte[] layout = Layout.encode(bytes, length, start * Byte.SIZE, pieces, (int)
                (firstToken() - first.cut().firstToken()));
        return Section.of(
                labels, layout, tokens.stream().map(each -> each.cut().bytes()).toList());
    }

    void handOnPlain(Sectioner.Output<T> output) {
        for (int i = 0, at = 0; i < chunks.size(); at += lines.get(i++).length()) {
            output.plain(bytes, at, chunks.get(i));
        }
    }
}
