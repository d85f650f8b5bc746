package strew.store.runtime;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/// Does blocking work on several items at once, and hands over the results in order.
public final class Prefetcher {
    // One item may be a whole object. Each cloud call inside it has its own, short, deadline.
    private static final Duration LIMIT = Duration.ofDays(365);

    private Prefetcher() {}

    /// Keeps at most `width` results alive. The first failure stops the rest, and is thrown.
    public static <T, R> void forEach(Host host, Iterable<T> items, int width, Function<T, R> work, Consumer<R> then) {
        forEach(host, items, width, _ -> 0, 0, work, then);
    }

    /// The same, for items whose sizes differ widely: those in flight weigh at most `mostWeight`, unless there is only
    /// one.
    public static <T, R> void forEach(
            Host host,
            Iterable<T> items,
            int width,
            ToLongFunction<T> weigher,
            long mostWeight,
            Function<T, R> work,
            Consumer<R> then) {
        Deque<Task<R>> running = new ArrayDeque<>();
        Deque<Long> weights = new ArrayDeque<>();
        long inFlight = 0;
        try {
            for (T item : items) {
                weights.add(weigher.applyAsLong(item));
                inFlight += weights.getLast();
                while (running.size() == width || (inFlight > mostWeight && !running.isEmpty())) {
                    then.accept(takeFirst(host, running));
                    inFlight -= weights.removeFirst();
                }
                running.add(new Task<>(host, "ahead", () -> work.apply(item)));
            }
            while (!running.isEmpty()) {
                then.accept(takeFirst(host, running));
            }
        } finally {
            running.forEach(Task::abandon);
        }
    }

    private static <R> R takeFirst(Host host, Deque<Task<R>> running) {
        R result = host.join(running.getFirst().result(), LIMIT, "the clouds");
        running.removeFirst();
        return result;
    }
}
