package strew.store.journal.log;

import java.util.HexFormat;

/// A segment's place in the journal. Each epoch counts from 1.
public record Position(Epoch epoch, long sequence) implements Comparable<Position> {
    static final Position START = new Position(Epoch.NONE, 0);
    static final String PATTERN = Epoch.PATTERN + "-[0-9a-f]{12}";

    /// Reads the start of a text that matches [#PATTERN].
    static Position parse(String text) {
        return new Position(Epoch.parse(text), HexFormat.fromHexDigitsToLong(text, 26, 38));
    }

    public String text() {
        return epoch.text() + "-" + HexFormat.of().toHexDigits(sequence).substring(4);
    }

    public boolean follows(Position other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(Position other) {
        int byEpoch = epoch.compareTo(other.epoch);
        return byEpoch != 0 ? byEpoch : Long.compare(sequence, other.sequence);
    }
}
