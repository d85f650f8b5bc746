package strew.codec.deflate;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import strew.codec.Fingerprint;
import strew.codec.Manifest;
import strew.codec.chunking.Chunker;
import strew.codec.chunking.Chunkers;

/// Cuts bytes as a store would, and checks that what comes out gives them back.
final class RoundTrip implements Sectioner.Output<Integer> {
    final DeflateSettings settings;
    final List<Section> sections = new ArrayList<>();
    UnaryOperator<Section> fault = UnaryOperator.identity();
    boolean known;
    boolean hasMemory = true;

    private final Chunker chunker;
    private ByteBuffer back;

    RoundTrip(int chunkLength) {
        this.chunker = Chunkers.named(Chunkers.DEFAULT, chunkLength, new byte[32]);
        this.settings = new DeflateSettings(chunkLength, chunker.maxLength(), new byte[32]);
    }

    /// Gives the share of the bytes that went into sections.
    ///
    /// @param borders where parts begin, each of which is a write of its own
    double run(byte[] bytes, int... borders) {
        sections.clear();
        back = ByteBuffer.allocate(bytes.length);
        for (int part = 0; part <= borders.length; part++) {
            write(bytes, part == 0 ? 0 : borders[part - 1], part == borders.length ? bytes.length : borders[part]);
        }
        assertThat(back.position()).isEqualTo(bytes.length);
        assertThat(Arrays.mismatch(back.array(), bytes))
                .as("the first wrong byte")
                .isEqualTo(-1);
        return sections.stream().mapToDouble(Section::length).sum() / Math.max(1, bytes.length);
    }

    private void write(byte[] bytes, int from, int to) {
        var sectioner = new Sectioner<>(settings, -1, () -> hasMemory, this, fault);
        for (int at = from, length; at < to; at += length) {
            length = chunker.cut(bytes, at, to);
            sectioner.add(bytes, at, new Manifest.Chunk(Fingerprint.of(bytes, at, length), length), known, length);
        }
        sectioner.finish();
    }

    @Override
    public void plain(byte[] bytes, int offset, Integer length) {
        back.put(bytes, offset, length);
    }

    @Override
    public void section(Section section) {
        assertThat((long) section.stored().length + section.length()).isLessThan(settings.memoryToRead() + (16 << 10));
        assertThat(section.tokenLengths()).hasSizeLessThan(512);
        sections.add(section);
        try {
            back.put(Section.decode(section.stored(), section.length()));
        } catch (BadSectionException e) {
            throw new AssertionError(e);
        }
    }

    /// The last run's chunks of tokens.
    List<ByteBuffer> tokenChunks() {
        List<ByteBuffer> chunks = new ArrayList<>();
        for (Section section : sections) {
            int at = section.labelsLength() + section.layoutLength();
            for (int length : section.tokenLengths()) {
                chunks.add(ByteBuffer.wrap(section.stored(), at, length).slice());
                at += length;
            }
        }
        return chunks;
    }
}
