package strew.store.engine;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.store.Reopening;
import strew.store.config.StoreConfig;
import strew.store.keys.RecoveryKey;

/// Checks a gateway's files, which may have changed since it started, against its running store.
public interface Setup {
    String storeId();

    /// Whether it was recovered read-only.
    boolean readOnly();

    /// Fails as opening the store with `next` would, but for its recovery key. It changes nothing, asks only the clouds
    /// that are new, and closes those of `next`.
    void checkStart(StoreConfig next);

    /// As [#checkStart], for a configuration that all the gateways are to take together.
    void checkReload(StoreConfig next);

    /// Says how ready this gateway is to open the store again with `next`, and gives how ready all are that must do
    /// so with it. Once that is `IDLE`, it stays so.
    Reopening vote(StoreConfig next, Reopening.Stage own);

    /// Whether a start would take this key.
    boolean opensWith(RecoveryKey key);

    /// Whether a newer key has been made since this one.
    boolean hasReplaced(RecoveryKey key);

    /// Tells the gateways that share the catalog of an export that holds `key` and the present clouds and pools.
    void announceExport(RecoveryKey key, String fingerprint);

    /// Records when this gateway's last export was made, unless another's is later.
    void noteExport(Instant time);

    /// When the last export was made on any gateway, whether or not it is still valid.
    @Nullable
    Instant lastExport();

    /// The fingerprint of the export that was last announced, if it holds `key` and the present clouds and pools.
    Optional<String> announcedExport(RecoveryKey key);
}
