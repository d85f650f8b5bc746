package strew.gateway.monitor;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.cloud.Expiry;

/// The result of checking the gateway's own files.
///
/// @param export why no export is known to recover the store, if none is
/// @param start why the next start would fail, if it would
/// @param kits when the credentials that new kits are given end, by cloud
/// @param warnings what else the files show, a sentence each
public record FileCheckResult(
        @Nullable String export, @Nullable String start, Map<String, Expiry> kits, List<String> warnings) {
    public static final FileCheckResult OK = new FileCheckResult(null, null, Map.of(), List.of());
}
