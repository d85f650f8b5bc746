package strew.store.journal.log;

import strew.store.catalog.StoredRecord;
/// Copies of the journal's blobs that were missing or bad, and how many of them still are.

@StoredRecord(version = 1)
public record JournalHealth(int damaged, int left) {}
