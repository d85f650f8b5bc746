package strew.store.config;

/// How many clouds must take a write. The store enforces these rules, and `strew init` advises by them.
public final class Quorums {
    private Quorums() {}

    /// For a pack in a pool that sets no `write_quorum`. One more than k survives a loss before repair, but is asked
    /// for only where that still leaves room for an outage.
    public static int defaultForPacks(int k, int n) {
        return k + 1 < n ? k + 1 : k;
    }

    /// W, for the journal. It is a majority, so that two writers cannot both have it, and it survives any loss that a
    /// pool survives. A result over `journalClouds` means that too few clouds hold the journal.
    ///
    /// @param mostLost the largest n - k of any pool
    public static int forJournal(int journalClouds, int mostLost) {
        return Math.max(journalClouds / 2, mostLost) + 1;
    }
}
