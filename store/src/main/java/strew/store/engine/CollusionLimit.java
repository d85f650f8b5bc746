package strew.store.engine;

import java.util.OptionalInt;
import strew.codec.dispersal.Traits;
import strew.store.pool.Pool;

/// How many of a pool's clouds may collude and learn nothing of its content, and a sentence on what more would learn.
record CollusionLimit(int clouds, String explanation) {
    /// `escrowThreshold` is how many clouds can work out the recovery key, if any can.
    static CollusionLimit of(Pool pool, OptionalInt escrowThreshold) {
        Traits traits = pool.scheme().traits();
        if (traits.keyed() && escrowThreshold.isEmpty()) {
            return new CollusionLimit(pool.n(), "Even all the clouds together learn nothing without the store's keys.");
        }
        if (traits.keyed()) {
            int needed = escrowThreshold.getAsInt();
            return new CollusionLimit(
                    Math.min(pool.n(), needed - 1),
                    "With escrow, any %d of the store's clouds can work out its keys.".formatted(needed));
        }
        String opens = "Any %d can read everything, with no key.".formatted(pool.k());
        if (traits.hiddenFrom() < pool.k() - 1) {
            return new CollusionLimit(
                    traits.hiddenFrom(),
                    "Weaker than other schemes: %d clouds, fewer than k, learn part of the content. %s"
                            .formatted(traits.hiddenFrom() + 1, opens));
        }
        return new CollusionLimit(
                traits.hiddenFrom(), traits.confirmsGuesses() ? opens + " One can confirm a guessed chunk." : opens);
    }
}
