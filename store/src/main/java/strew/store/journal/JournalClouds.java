package strew.store.journal;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.Cloud;
import strew.store.catalog.Records;
import strew.store.clouds.Fanout;
import strew.store.clouds.LoneCopies;
import strew.store.clouds.Member;
import strew.store.clouds.Members;
import strew.store.config.PoolConfig;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Sealer;
import strew.store.runtime.Host;

/// Writes and reads the journal's blobs: compressed, padded, sealed, and whole on every journal cloud.
public final class JournalClouds {
    static final int MAX_BLOB_BYTES = 64 << 20;

    private final Host host;
    private final Members members;
    private final Sealer sealer;
    private final Duration linger;
    private volatile Quorum quorum;
    private volatile int faults = Integer.MAX_VALUE;
    private volatile Runnable onGap = () -> {};

    public JournalClouds(Host host, Members members, Sealer sealer, Quorum quorum, Duration linger) {
        this.host = host;
        this.members = members;
        this.sealer = sealer;
        this.quorum = quorum;
        this.linger = linger;
    }

    public Quorum quorum() {
        return quorum;
    }

    public void use(Quorum next) {
        quorum = next;
    }

    /// `listener` hears of each blob that missed a cloud.
    public void whenGapLeft(Runnable listener) {
        onGap = listener;
    }

    List<Member> members() {
        return members.all().stream()
                .filter(member -> quorum.includes(member.name()))
                .toList();
    }

    void requireUp() {
        if (!quorum.test(Members.namesUp(members()))) {
            Members.require(host, members(), quorum, needs());
        }
    }

    String needs() {
        return "The journal needs " + quorum.describe();
    }

    byte[] seal(String name, Object record) {
        byte[] plain = Records.encode(record);
        // How well a segment compresses would tell a writer who sees a cloud what else is in it.
        int least = record instanceof Segment ? Math.min(plain.length, MAX_BLOB_BYTES / 4) : 0;
        return sealer.seal(name, Padding.pad(Zstd.compress(plain, 1), least));
    }

    <T> T open(String name, byte[] sealed, Class<T> type) throws BrokenSealException {
        return Records.decode(Zstd.decompress(sealer.openJournal(name, sealed)), type);
    }

    /// Says how many clouds may fail, which is what [#isSuspect] needs to know.
    public void allowFor(List<PoolConfig> pools) {
        faults = pools.stream()
                .mapToInt(pool -> pool.clouds().size() - pool.k())
                .max()
                .orElse(faults);
    }

    /// Whether a blob that opens is under a replaced key, and the other clouds show that it is no part of the journal.
    boolean isSuspect(String name, byte[] sealed, Member holder, Map<Member, Map<String, Long>> listings) {
        if (!sealer.underReplacedKey(sealed)) {
            return false;
        }
        LoneCopies copy = new LoneCopies(name, sealed, holder, listings);
        Set<String> others = copy.otherClouds();
        boolean neverAcknowledged = quorum.groups().stream()
                .filter(group -> group.needed() > 0)
                .allMatch(group -> group.among(others) - (group.clouds().size() - group.needed()) > faults);
        return quorum.test(others)
                && copy.isLone()
                && (neverAcknowledged || copy.followsNewerKey(sealer, Survey::positionOf));
    }

    /// The same blob under the present key, or null if it is under that already.
    byte @Nullable [] resealed(String name, byte[] sealed) {
        return Sealer.keyIdOf(sealed) == sealer.sealingKey() ? null : sealer.seal(name, sealer.openOwn(name, sealed));
    }

    /// Reads one cloud's copy, and checks its seal.
    byte[] fetch(Cloud cloud, String name) throws IOException {
        byte[] sealed = cloud.getWhole(name, MAX_BLOB_BYTES);
        sealer.openJournal(name, sealed);
        return sealed;
    }

    /// Puts a blob on every journal cloud that is up, and fails short of the quorum. Gives the clouds that took it.
    Set<String> write(String name, byte[] sealed) {
        requireUp();
        BlobContent content = BlobContent.of(sealed);
        List<Member> targets = members();
        Fanout<String> puts =
                Fanout.write(host, targets, (member, cloud) -> member.put(cloud, name, content), quorum, linger);
        if (puts.answers().size() < targets.size()) {
            onGap.run();
        }
        puts.require(quorum, needs());
        return puts.answered();
    }

    <T> Fanout<T> askUntil(Fanout.Call<T> call, Predicate<Set<String>> enough, Duration grace) {
        return Fanout.all(host, members(), call, enough, grace);
    }

    <T> Fanout<T> ask(List<Member> targets, Fanout.Call<T> call) {
        return Fanout.all(host, targets, call, quorum, linger);
    }
}
