package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import strew.store.StoreException;
import strew.store.engine.Engine;

/// Sends requests and jobs to any gateway. One that fails before anything has gone wrong fails the seed.
final class Requests {
    private static final Set<StoreException.Reason> OF_FAULTS = EnumSet.of(
            StoreException.Reason.UNAVAILABLE,
            StoreException.Reason.BUSY,
            StoreException.Reason.DAMAGED,
            StoreException.Reason.FULL);

    /// It runs on the gateway's machine.
    interface Request<T> {
        T send(Engine store) throws IOException;
    }

    /// A request with no answer.
    interface Command {
        void send(Engine store) throws IOException;
    }

    private final World world;
    private final Site site;
    private final Map<String, Long> events;

    Requests(World world, Site site, Map<String, Long> events) {
        this.world = world;
        this.site = site;
        this.events = events;
    }

    void count(String event, long times) {
        world.note(event);
        events.merge(event, times, Long::sum);
    }

    <T> T ask(Site.Gateway gateway, Request<T> request) {
        return site.on(gateway.machine(), () -> request.send(gateway.store()));
    }

    <T> T ask(Request<T> request) {
        return ask(world.pick(site.gateways), request);
    }

    void run(Command command) {
        ask(store -> {
            command.send(store);
            return true;
        });
    }

    /// Runs a step that a fault may cut short.
    void attempt(String what, Runnable step) {
        world.note(what);
        try {
            step.run();
            count("steps that succeeded in calm", world.disturbed ? 0 : 1);
        } catch (StoreException e) {
            excuse(what, e);
        }
    }

    static boolean isOfFault(StoreException failure) {
        return OF_FAULTS.contains(failure.reason());
    }

    /// Fails the seed unless a fault can explain this.
    void excuse(String what, StoreException failure) {
        world.note(what + " failed: " + failure.getMessage());
        boolean shortOfMemory = site.starved() && failure.reason() == StoreException.Reason.BUSY;
        if (!isOfFault(failure) || !(world.disturbed || shortOfMemory)) {
            throw new AssertionError(
                    "%s failed with %s, which no fault explains: %s"
                            .formatted(what, failure.reason(), failure.getMessage()),
                    failure);
        }
    }

    /// For what a job says that it left undone.
    void noneInCalm(String what, List<String> problems) {
        if (!world.disturbed) {
            assertThat(problems).as("the problems of %s in calm weather", what).isEmpty();
        }
    }

    /// Waits in calm for background work.
    void await(String what, Duration limit, Request<Boolean> done) {
        Site.Gateway gateway = world.pick(site.gateways);
        long began = gateway.machine().nanoTime();
        while (!ask(gateway, done)) {
            assertThat(gateway.machine().since(began))
                    .as("the wait for %s", what)
                    .isLessThan(limit);
            site.narrator.sleep(
                    Duration.ofSeconds(2).plus(gateway.machine().since(began).dividedBy(8)));
        }
    }
}
