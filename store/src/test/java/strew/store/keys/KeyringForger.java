package strew.store.keys;

import strew.store.runtime.Host;

/// Forges what the holder of a recovery key can.
public final class KeyringForger {
    private KeyringForger() {}

    /// A blob that opens as the key's keyring, and is none.
    public static byte[] wrapNoise(Host host, RecoveryKey key) {
        return key.sealer(host, new byte[Sealer.STORE_ID_BYTES]).seal(key.keyringName(), new byte[] {1, 2, 3});
    }
}
