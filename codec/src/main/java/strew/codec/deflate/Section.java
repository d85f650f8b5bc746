package strew.codec.deflate;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import strew.codec.Fingerprint;
import strew.codec.Manifest;

/// A run of an object's chunks, stored as tokens. It can be read without any other.
///
/// @param stored its labels, its layout, and its chunks of tokens, end to end. It shares the first and the last of
///     those
///     with its neighbours, so that where sections end does not decide where the tokens are cut
/// @param length the bytes that it stands for
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record Section(byte[] stored, int labelsLength, int layoutLength, List<Integer> tokenLengths, int length) {
    static Section of(Labels labels, byte[] layout, List<byte[]> tokens) {
        byte[] head = labels.encode();
        List<Integer> lengths = tokens.stream().map(chunk -> chunk.length).toList();
        ByteBuffer stored = ByteBuffer.allocate(head.length
                        + layout.length
                        + lengths.stream().mapToInt(Integer::intValue).sum())
                .put(head)
                .put(layout);
        tokens.forEach(stored::put);
        return new Section(
                stored.array(),
                head.length,
                layout.length,
                lengths,
                labels.manifest().length());
    }

    /// The bytes that a stored form stands for, checked against its labels.
    public static ByteBuffer decode(byte[] stored, int length) throws BadSectionException {
        try {
            ByteBuffer in = ByteBuffer.wrap(stored);
            Manifest manifest = Labels.read(in).manifest();
            byte[] bytes = new byte[length + Long.BYTES];
            Layout.decode(stored, in.position(), bytes);
            int at = 0;
            for (Manifest.Chunk chunk : manifest.chunks()) {
                if (!Fingerprint.of(bytes, at, chunk.length()).equals(chunk.fingerprint())) {
                    throw new BadSectionException("its tokens give other bytes than its labels name", null);
                }
                at += chunk.length();
            }
            if (at != length) {
                throw new BadSectionException("it has another length than the recipe gives", null);
            }
            return ByteBuffer.wrap(bytes, 0, length).slice();
        } catch (IllegalArgumentException | IndexOutOfBoundsException | BufferUnderflowException e) {
            throw new BadSectionException("it is malformed", e);
        }
    }
}
