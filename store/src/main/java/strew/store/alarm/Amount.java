package strew.store.alarm;

/// Sums over a set of versions.
///
/// @param squares of their sizes
/// @param arrivals of the times when they arrived
record Amount(double count, double bytes, double squares, double arrivals) {
    static final Amount NONE = new Amount(0, 0, 0, 0);

    static Amount of(Stays.Stay stay) {
        return new Amount(1, stay.size(), (double) stay.size() * stay.size(), stay.arrived());
    }

    Amount plus(Amount other) {
        return new Amount(count + other.count, bytes + other.bytes, squares + other.squares, arrivals + other.arrivals);
    }

    Amount minus(Amount other) {
        return new Amount(count - other.count, bytes - other.bytes, squares - other.squares, arrivals - other.arrivals);
    }

    /// In milliseconds, and zero for an empty set.
    double meanAge(long time) {
        return count == 0 ? 0 : time - arrivals / count;
    }

    /// Whether the bytes are spread over several versions, as three of one size are. A dump and its checksum are
    /// not.
    boolean spread() {
        return bytes * bytes >= 2.5 * squares;
    }
}
