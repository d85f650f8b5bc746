package strew.store.catalog;

/// The first byte of every catalog key. Tables with a capital letter are journalled; the others can be rebuilt.
public enum Table {
    SETTING('S'),
    CLOUD('C'),
    POOL('L'),
    BUCKET('B'),
    OBJECT('O'),
    OLDER('H'),
    OLDER_SUMMARY('G'),
    JOINED('J'),
    REMOVED('R'),
    REMOVED_PARTS('W'),
    REMOVED_BUCKET('Q'),
    UNDO('X'),
    UPLOAD('U'),
    PART('T'),
    PACK('P'),
    USER('M'),
    ACCESS_KEY('A'),
    TENANT('N'),
    POLICY('Y'),
    LIFECYCLE('E'),
    BUCKET_SETTING('D'),
    SHARED_STATE('K'),
    TOKEN('Z'),
    AUDIT('V'),
    INDEX('i'),
    HINT('h'),
    OWNED('w'),
    DEGRADED('d'),
    UNINDEXED('u'),
    TALLY('t'),
    PUBLISHED('p'),
    USAGE('m'),
    OUTBOX('o'),
    CONDEMNED('c'),
    GATEWAY('g'),
    JOB('j'),
    LOCAL('l');

    private final byte tag;

    Table(char tag) {
        this.tag = (byte) tag;
    }

    /// The prefix of all this table's keys.
    public Key key() {
        return new Key(new byte[] {tag});
    }

    public boolean holds(Key key) {
        return key.bytes()[0] == tag;
    }

    public boolean journalled() {
        return isJournalled(tag);
    }

    static boolean isJournalled(byte tag) {
        return tag >= 'A' && tag <= 'Z';
    }
}
