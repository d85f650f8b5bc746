package strew.store.pack;

import java.util.List;

/// A block on its way into a pack: its line in the table, its n shares, and the prefixes that are to lead to it.
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record DispersedChunk(PackTable.Entry entry, byte[][] shares, List<Long> hints) {}
