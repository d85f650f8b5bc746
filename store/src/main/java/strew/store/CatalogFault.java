package strew.store;

import java.util.function.BooleanSupplier;

/// Why the embedded catalog takes no writes. Reads may still work.
///
/// @param full whether its disk is full, after which it usually resumes without being reopened
/// @param causeGone probes the disk, and returns whether reopening the store is likely to succeed and to help
public record CatalogFault(String message, boolean full, BooleanSupplier causeGone) {}
