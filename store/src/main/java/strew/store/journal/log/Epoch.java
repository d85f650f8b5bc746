package strew.store.journal.log;

import java.util.HexFormat;

/// One start of one gateway. The random `writer` breaks ties.
public record Epoch(int number, long writer) implements Comparable<Epoch> {
    public static final Epoch NONE = new Epoch(0, 0);
    static final String PATTERN = "[0-7][0-9a-f]{7}-[0-9a-f]{16}";

    /// Reads the start of a text that matches [#PATTERN].
    static Epoch parse(String text) {
        return new Epoch(HexFormat.fromHexDigits(text, 0, 8), HexFormat.fromHexDigitsToLong(text, 9, 25));
    }

    public String text() {
        return HexFormat.of().toHexDigits(number) + "-" + HexFormat.of().toHexDigits(writer);
    }

    @Override
    public int compareTo(Epoch other) {
        return number != other.number
                ? Integer.compare(number, other.number)
                : Long.compareUnsigned(writer, other.writer);
    }
}
