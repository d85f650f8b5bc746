package strew.codec.deflate;

/// DEFLATE's symbols for a match. Here a length is 3 less, and a distance 1 less, than it says, so each starts at 0.
final class Alphabet {
    static final int END_OF_BLOCK = 256;
    static final int FIRST_LENGTH = 257;
    static final int LITERALS_AND_LENGTHS = 286;
    static final int DISTANCES = 30;

    private static final int LONGEST = 255;

    private Alphabet() {}

    static int lengthSymbol(int length) {
        return length == LONGEST ? LITERALS_AND_LENGTHS - 1 : FIRST_LENGTH + symbolOf(length, 2);
    }

    static int lengthExtraBits(int symbol) {
        return symbol == LITERALS_AND_LENGTHS - 1 ? 0 : extraBits(symbol - FIRST_LENGTH, 2);
    }

    static int lengthBase(int symbol) {
        return symbol == LITERALS_AND_LENGTHS - 1 ? LONGEST : base(symbol - FIRST_LENGTH, 2);
    }

    static int distanceSymbol(int distance) {
        return symbolOf(distance, 1);
    }

    static int distanceExtraBits(int symbol) {
        return extraBits(symbol, 1);
    }

    static int distanceBase(int symbol) {
        return base(symbol, 1);
    }

    // Both are like floating point: a symbol gives a value's magnitude, and `precision` bits after its highest.

    private static int symbolOf(int value, int precision) {
        int extra = Math.max(0, Integer.SIZE - 1 - Integer.numberOfLeadingZeros(value) - precision);
        return (extra << precision) + (value >>> extra);
    }

    private static int extraBits(int symbol, int precision) {
        return Math.max(0, (symbol >>> precision) - 1);
    }

    private static int base(int symbol, int precision) {
        int extra = extraBits(symbol, precision);
        return (symbol - (extra << precision)) << extra;
    }
}
