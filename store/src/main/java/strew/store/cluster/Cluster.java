package strew.store.cluster;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.store.StoreStatus;
import strew.store.catalog.Catalog;
import strew.store.catalog.Transaction;

/// A store's gateways, as one of them sees them.
///
/// A gateway is a member from when it opens the store until it closes it, or the others expel it. Its roles last no
/// longer, and neither does its right to change the catalog. So no work can outlive the role that it began under.
public sealed interface Cluster extends AutoCloseable permits SingleGateway, Membership {
    /// What only one gateway does at a time. The names are stored.
    enum Role {
        OPENING,
        SHIPPING,
        /// Collection deletes what a scrub or a replacement expects to find, so they share a role.
        PACKS,
        MOVING,
        REKEYING,
        /// History does not expire during a rewind, so they share a role.
        REWINDING,
        PUBLISHING
    }

    /// The catalog, which takes this gateway's batches only while it is a member.
    Catalog catalog();

    /// Whether there can be other gateways.
    boolean shared();

    /// Differs each time that a gateway joins. It is 0 for the embedded catalog.
    long id();

    /// Whether a gateway other than this one is a member under that id.
    boolean hasOther(long id);

    /// Takes a role unless another gateway has it. It does not exclude this gateway's own threads: see [ClusterLock].
    boolean tryHold(Role role);

    /// Cannot fail: if the others cannot be told now, they are as soon as may be.
    void release(Role role);

    boolean isHeld(Role role);

    /// Sets what this gateway answers when another asks about a topic.
    default void answer(String topic, Supplier<byte[]> answerer) {
        answerAbout(topic, _ -> answerer.get());
    }

    /// As [#answer], for a question that is asked as "topic:detail". The answerer is given the detail.
    void answerAbout(String topic, Function<String, byte[]> answerer);

    /// Gives the answers of the other gateways, all of them worked out since this call began. One that is expelled
    /// meanwhile gives none. `what` completes "Gave up waiting for".
    List<byte[]> askOthers(String topic, Duration limit, String what);

    /// Sets what this gateway does when any is nudged about a topic. It must be quick.
    void whenNudged(String topic, Runnable listener);

    /// Runs the listener here now, and on the others soon.
    void nudge(String topic);

    /// Tells the others which recovery key this gateway runs with.
    void declareKey(String id);

    /// Expels the other gateways with a transaction that outdates what they read on opening. They open the store anew.
    ///
    /// @param requiredKey unless null, it fails if one of them runs with another recovery key
    void expelOthers(Transaction transaction, @Nullable String requiredKey);

    /// Whether the catalog answered a moment ago.
    boolean inTouch();

    /// Whether this gateway has been in contact with the catalog ever since a [strew.store.runtime.Host#nanoTime]. Only
    /// then would this gateway have seen what it committed, and so have noticed its loss.
    boolean steadySince(long moment);

    /// Fails if this gateway has been expelled.
    void requireMember();

    /// Ends when this gateway finds that it has been expelled.
    CompletableFuture<Void> expelled();

    /// Empty for the embedded catalog.
    List<StoreStatus.GatewayStatus> gateways();

    /// Leaves, and does not close the catalog.
    @Override
    void close();
}
