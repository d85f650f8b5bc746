package strew.store.pack;

/// A chunk on its way into a pack: its line in the table, and its n shares.
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record DispersedChunk(PackTable.Entry entry, byte[][] shares) {}
