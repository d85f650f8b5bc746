package strew.store.alarm;

/// Sums over a set of versions.
///
/// @param squares of their sizes
/// @param arrivals of the times when they arrived, and `byteArrivals` of the times when each byte did
record Amount(double count, double bytes, double squares, double arrivals, double byteArrivals) {
    static final Amount NONE = new Amount(0, 0, 0, 0, 0);

    static Amount of(Stays.Stay stay) {
        double size = stay.size();
        return new Amount(1, size, size * size, stay.arrived(), size * stay.arrived());
    }

    Amount plus(Amount other) {
        return add(other, 1);
    }

    Amount minus(Amount other) {
        return add(other, -1);
    }

    private Amount add(Amount other, int sign) {
        return new Amount(
                count + sign * other.count,
                bytes + sign * other.bytes,
                squares + sign * other.squares,
                arrivals + sign * other.arrivals,
                byteArrivals + sign * other.byteArrivals);
    }

    /// In milliseconds, and zero for an empty set.
    double meanAge(long time) {
        return count == 0 ? 0 : time - arrivals / count;
    }

    double meanAgeOfBytes(long time) {
        return bytes == 0 ? meanAge(time) : time - byteArrivals / bytes;
    }

    /// Whether the bytes are spread over several versions, as three of one size are. A dump and its checksum are not.
    boolean spread() {
        return bytes * bytes >= 2.5 * squares;
    }
}
