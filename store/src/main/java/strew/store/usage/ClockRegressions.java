package strew.store.usage;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import strew.store.catalog.StoredRecord;

/// The ranges of dates that the clock gave while it was behind, ordered by their starts.
@StoredRecord(version = 1)
record ClockRegressions(List<Span> spans) {
    static final ClockRegressions NONE = new ClockRegressions(List.of());
    static final int MOST = 64;
    private static final long OPEN = Long.MAX_VALUE;

    /// @param ended an uptime by which the last of those dates had been given
    record Span(long from, long to, long ended) {
        private Span joinedWith(Span later) {
            return new Span(from, Math.max(to, later.to), Math.max(ended, later.ended));
        }
    }

    /// With a span that has not ended. When there are too many, the two that lie closest become one.
    ClockRegressions with(long from, long to) {
        List<Span> all = new ArrayList<>(spans);
        all.add(new Span(from, to, OPEN));
        all.sort(Comparator.comparingLong(Span::from));
        if (all.size() > MOST) {
            int first = IntStream.range(0, MOST)
                    .boxed()
                    .min(Comparator.comparingLong(
                            i -> all.get(i + 1).to() - all.get(i).from()))
                    .orElseThrow();
            all.set(first, all.get(first).joinedWith(all.remove(first + 1)));
        }
        return new ClockRegressions(all);
    }

    /// Ends the spans that are open.
    ClockRegressions endedBy(long uptime) {
        return new ClockRegressions(spans.stream()
                .map(span -> span.ended() == OPEN ? new Span(span.from(), span.to(), uptime) : span)
                .toList());
    }

    /// The latest end among the spans that hold this date.
    OptionalLong endFor(long date) {
        return spans.stream()
                .filter(span -> span.from() <= date && date <= span.to())
                .mapToLong(Span::ended)
                .max();
    }
}
