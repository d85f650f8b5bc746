package strew.store.pack;

import com.google.common.base.Splitter;
import com.google.common.primitives.Bytes;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.cluster.Cluster;
import strew.store.keys.Sealer;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;

/// Reads from the spools of the other gateways, through their database. It is slow, and so a read's last resort.
public final class OtherSpools {
    private static final String TOPIC = "spooled range";
    private static final Duration LIMIT = Duration.ofSeconds(20);
    // Answers share a connection with the heartbeats, so they are few and small.
    private static final int READS_AT_ONCE = 4;
    private static final int SLICE_BYTES = 1 << 20;

    /// A range of blob `cloud`, which the caller must check.
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    record Range(int cloud, byte[] bytes) {}

    private final Cluster cluster;
    private final Sealer sealer;
    private final Packs packs;
    private final MemoryBudget turns;

    public OtherSpools(Host host, Cluster cluster, Sealer sealer, Packs packs) {
        this.cluster = cluster;
        this.sealer = sealer;
        this.packs = packs;
        this.turns = new MemoryBudget(host, READS_AT_ONCE);
        cluster.answerAbout(TOPIC, this::answer);
    }

    boolean exist() {
        return cluster.shared();
    }

    /// Null if no gateway that is running has a blob of the pack.
    @Nullable
    Range read(PackId pack, int offset, int length) {
        try (var _ = turns.reserve(1)) {
            byte[] bytes = new byte[length];
            int cloud = 0;
            for (int done = 0; done < length; done += SLICE_BYTES) {
                int slice = Math.min(SLICE_BYTES, length - done);
                byte[] answer = ask(pack.name() + " " + (offset + done) + " " + slice);
                if (answer == null) {
                    return null;
                }
                cloud = answer[0];
                System.arraycopy(answer, 1, bytes, done, slice);
            }
            return new Range(cloud, bytes);
        }
    }

    private byte @Nullable [] ask(String range) {
        return cluster.askOthers(TOPIC + ":" + range, LIMIT, "the other gateways' spools").stream()
                .filter(answer -> answer.length > 0)
                .map(answer -> sealer.openOwn(TOPIC + range, answer))
                .findFirst()
                .orElse(null);
    }

    /// The cloud's number and then the bytes, sealed since some schemes' shares show their content. Or nothing.
    private byte[] answer(String range) {
        List<String> words = Splitter.on(' ').splitToList(range);
        Pack pack = packs.live(Objects.requireNonNull(PackId.parse(words.getFirst())));
        int offset = Integer.parseInt(words.get(1));
        int length = Integer.parseInt(words.get(2));
        if (pack != null && (length > SLICE_BYTES || offset > pack.length() - length)) {
            throw StoreException.refused("The range %s is not within its pack.", range);
        }
        for (int cloud = 0; pack != null && cloud < pack.blobs().size(); cloud++) {
            byte[] bytes = packs.spool().read(pack, cloud, offset, length);
            if (bytes != null) {
                return sealer.seal(TOPIC + range, Bytes.concat(new byte[] {(byte) cloud}, bytes));
            }
        }
        return new byte[0];
    }
}
