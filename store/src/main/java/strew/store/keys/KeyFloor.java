package strew.store.keys;

/// The lowest key ids that are trusted on blobs read from a cloud. Lower keys are retired, and anyone who kept one
/// could have forged blobs with it.
///
/// @param journal rises once a checkpoint under that key is on a quorum
/// @param markers rises once every cloud's marker is under that key
public record KeyFloor(int journal, int markers) {
    public static final KeyFloor NONE = new KeyFloor(0, 0);

    public KeyFloor max(KeyFloor other) {
        return new KeyFloor(Math.max(journal, other.journal), Math.max(markers, other.markers));
    }

    public KeyFloor atMost(int keyId) {
        return new KeyFloor(Math.min(journal, keyId), Math.min(markers, keyId));
    }

    public boolean reaches(KeyFloor other) {
        return journal >= other.journal && markers >= other.markers;
    }
}
