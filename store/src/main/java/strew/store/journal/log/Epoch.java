package strew.store.journal.log;

import java.time.Instant;
import java.util.HexFormat;
import java.util.random.RandomGenerator;

/// One start of one gateway. `writer` breaks ties.
public record Epoch(int number, long writer) implements Comparable<Epoch> {
    public static final Epoch NONE = new Epoch(0, 0);
    static final String PATTERN = "[0-7][0-9a-f]{7}-[0-9a-f]{16}";

    /// Of two gateways that choose one number, the earlier has stalled, perhaps on a database that has since failed
    /// over. So the later one wins, as far as the clocks tell. Either outcome is safe.
    static Epoch chosen(int number, Instant time, RandomGenerator random) {
        return new Epoch(number, time.toEpochMilli() << Integer.SIZE | Integer.toUnsignedLong(random.nextInt()));
    }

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
