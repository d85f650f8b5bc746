package strew.gateway.config;

import strew.store.config.Quorums;

/// What k of n costs and survives, with the default write quorum.
///
/// @param journalClouds how many of the n hold the journal
public record Redundancy(int k, int n, int journalClouds) {
    /// Lets about a third of the clouds fail.
    public static int proposedK(int n) {
        return Math.max(1, n - (n + 1) / 3);
    }

    /// Bytes on all clouds together for each byte stored.
    public double overhead() {
        return (double) n / k;
    }

    public int spareForReads() {
        return n - k;
    }

    /// A write needs both the pool's quorum and the journal's. Negative where too few clouds hold the journal.
    public int spareForWrites() {
        return Math.min(n - Quorums.defaultForPacks(k, n), journalClouds - Quorums.forJournal(journalClouds, n - k));
    }
}
