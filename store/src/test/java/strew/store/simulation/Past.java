package strew.store.simulation;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import strew.store.Actor;
import strew.store.History;
import strew.store.StoreException;

/// The model of the past: what was [Seen] after each change, and when that change was made by the true time.
///
/// The changes are made one at a time. After one whose outcome is unknown, a write that is acknowledged settles it.
final class Past {
    /// @param cause what history should give for the versions that it removes
    /// @param atomic whether the store goes from `before` to `after` with no state in between
    record Step(String actor, History.Cause cause, boolean atomic, Span span, Seen before, Seen after) {}

    /// @param failure null if the step was acknowledged
    record Result<T>(Step step, T answer, StoreException failure) {
        boolean cutShort() {
            return failure != null && Requests.isOfFault(failure);
        }
    }

    /// A time, and what the store may have held then.
    record Moment(Instant time, List<Seen> possible) {
        /// Passes if `check` does for one of them.
        void assertAny(Consumer<Seen> check) {
            for (Seen seen : possible.subList(1, possible.size())) {
                try {
                    check.accept(seen);
                    return;
                } catch (AssertionError _) {
                    // The change that was in flight may have been dated on the other side.
                }
            }
            check.accept(possible.getFirst());
        }
    }

    final List<Step> steps = new ArrayList<>();

    private final World world;
    private final Requests requests;
    private final Reach reach;
    private Runnable unsettled;

    Past(World world, Requests requests, Reach reach) {
        this.world = world;
        this.requests = requests;
        this.reach = reach;
    }

    /// Fails while a fault keeps the last step from being settled.
    Seen present() {
        if (unsettled != null) {
            unsettled.run();
        }
        return steps.isEmpty() ? Seen.NOTHING : steps.getLast().after();
    }

    /// Makes a change, and gives `check` the outcome once that is settled.
    <T> void change(
            String what, History.Cause cause, boolean atomic, Requests.Request<T> request, Consumer<Result<T>> check) {
        Seen before = present();
        String actor = "step" + steps.size();
        Instant began = world.now();
        world.note(actor + " at " + began + ": " + what);
        Result<T> sent = send(store -> Actor.as(actor, () -> request.send(store)));
        Span answered = Span.since(world, began);
        if (sent.cutShort()) {
            requests.excuse(what, sent.failure());
        }
        unsettled = () -> {
            if (sent.cutShort()) {
                writeLast(before);
            }
            Span span = sent.cutShort() ? Span.since(world, began) : answered;
            Seen after = requests.ask(store -> Seen.in(store, before, steps.size()));
            unsettled = null;
            steps.add(new Step(actor, cause, atomic, span, before, after));
            check.accept(new Result<>(steps.getLast(), sent.answer(), sent.failure()));
        };
        unsettled.run();
    }

    private <T> Result<T> send(Requests.Request<T> request) {
        try {
            return new Result<>(null, requests.ask(request), null);
        } catch (StoreException e) {
            return new Result<>(null, null, e);
        }
    }

    /// What came before an acknowledged write has happened for good, or never will. No rule may go on expiring either.
    private void writeLast(Seen before) {
        requests.run(store -> {
            store.buckets().changeSetting(Story.BUCKETS.getLast(), "settled", _ -> "at " + world.nanoTime());
            store.buckets().list(Seen.PREFIX, "", 1000).stream()
                    .filter(bucket -> before.buckets().containsKey(bucket.name()))
                    .filter(bucket -> !store.buckets().lifecycle(bucket.name()).isEmpty())
                    .forEach(bucket -> store.buckets().setLifecycle(bucket.name(), List.of()));
        });
    }

    /// The bucket of this number as it is now, or was when it was removed.
    Seen.BucketState last(String name, int number) {
        return steps.reversed().stream()
                .map(step -> step.after().buckets().get(name))
                .filter(bucket -> bucket != null && bucket.number() == number)
                .findFirst()
                .orElseThrow();
    }

    /// Mostly one that history should hold, just before, during or after a step. The model knows its state.
    Moment someMoment() {
        Instant kept = reach.kept();
        List<Step> recent =
                steps.stream().filter(step -> step.span().to().isAfter(kept)).toList();
        for (int tries = 0; tries < 20; tries++) {
            Span near = world.pick(recent.isEmpty() || world.chance(0.1) ? steps : recent)
                    .span();
            Instant time = switch (world.random.nextInt(5)) {
                case 0 -> near.from();
                case 1 -> near.from().plus(world.upTo(Math.min(100, millisIn(near))));
                case 2 -> near.to().plusMillis(1);
                case 3 -> near.to().plus(world.upTo(2000));
                default -> world.chance(0.3) ? kept : near.from().minus(world.upTo(2000));
            };
            Moment moment = at(Comparators.min(time, world.now().minusMillis(1)).truncatedTo(ChronoUnit.MILLIS));
            if (moment != null) {
                return moment;
            }
        }
        return null;
    }

    private static long millisIn(Span span) {
        return Duration.between(span.from(), span.to()).toMillis();
    }

    /// Null if the time falls in a step with states in between.
    Moment at(Instant time) {
        List<Seen> possible = new ArrayList<>(List.of(Seen.NOTHING));
        for (Step step : steps) {
            if (step.span().precedes(time) && possible.size() == 1) {
                possible.set(0, step.after());
            } else if (step.span().mayPrecede(time) && !step.after().equals(step.before())) {
                if (!step.atomic()) {
                    return null;
                }
                possible.add(step.after());
            }
        }
        return new Moment(time, possible);
    }
}
