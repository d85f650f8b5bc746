package strew.store.keys;

/// The lowest key ids that are still believed of a cloud. The keys below them are retired, and whoever kept one could
/// have sealed anything with it.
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
