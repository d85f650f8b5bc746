package strew.gateway.monitor;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// What a look at the gateway's own files found.
///
/// @param export why no export is known to recover the store, if none is
/// @param start why the next start would fail, if it would
/// @param warnings what else the files show, a sentence each
public record Checkup(@Nullable String export, @Nullable String start, List<String> warnings) {
    public static final Checkup WELL = new Checkup(null, null, List.of());
}
