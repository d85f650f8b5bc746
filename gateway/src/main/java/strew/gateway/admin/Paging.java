package strew.gateway.admin;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import strew.gateway.admin.api.Page;
import strew.gateway.admin.api.ProblemCode;
import strew.gateway.admin.api.ProblemException;

/// Cuts a list into the [Page] that a request's `after` and `limit` ask for.
final class Paging {
    private static final int USUAL_ITEMS = 100;

    /// Gives up to `max` items. An empty `after` is the list's start.
    interface Source<T> {
        List<T> list(String after, int max);
    }

    private Paging() {}

    static <T> Page<T> of(AdminCall call, Source<T> source, Function<T, String> cursor) {
        int limit = limit(call);
        List<T> found = source.list(after(call), limit + 1);
        return found.size() <= limit
                ? new Page<>(found, null)
                : new Page<>(found.subList(0, limit), cursor.apply(found.get(limit - 1)));
    }

    /// As [#of]. With a `search`, it keeps the items in whose `texts` that occurs, in any case, and counts them.
    static <T> Page<T> searched(
            AdminCall call, Source<T> source, Function<T, String> cursor, Function<T, Stream<String>> texts) {
        String search = call.query().get("search");
        if (search == null) {
            return of(call, source, cursor);
        }
        String wanted = folded(search.strip());
        Predicate<T> matches =
                item -> texts.apply(item).anyMatch(text -> folded(text).contains(wanted));
        Page<T> page = of(
                call,
                (after, max) ->
                        all(source, after, cursor).filter(matches).limit(max).toList(),
                cursor);
        return new Page<>(
                page.items(),
                page.next(),
                all(source, "", cursor).filter(matches).count());
    }

    private static String folded(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    }

    /// Every item that follows `after`, fetched a page at a time.
    static <T> Stream<T> all(Source<T> source, String after, Function<T, String> cursor) {
        return Stream.iterate(
                        source.list(after, Page.MOST_ITEMS),
                        page -> !page.isEmpty(),
                        page -> page.size() < Page.MOST_ITEMS
                                ? List.of()
                                : source.list(cursor.apply(page.getLast()), Page.MOST_ITEMS))
                .flatMap(List::stream);
    }

    /// Pages a short list in its own order.
    static <T> Page<T> within(AdminCall call, List<T> all, Function<T, String> cursor) {
        int last = Iterables.indexOf(all, item -> cursor.apply(item).equals(after(call)));
        if (last < 0 && !after(call).isEmpty()) {
            throw wrongCursor();
        }
        return of(call, (_, max) -> all.stream().skip(last + 1L).limit(max).toList(), cursor);
    }

    /// Reads a cursor that is a number.
    static long number(String after, long atStart) {
        if (after.isEmpty()) {
            return atStart;
        }
        Long number = Longs.tryParse(after);
        if (number == null || number < 0) {
            throw wrongCursor();
        }
        return number;
    }

    static String after(AdminCall call) {
        return call.query().getOrDefault("after", "");
    }

    static int limit(AdminCall call) {
        Integer limit = Ints.tryParse(call.query().getOrDefault("limit", String.valueOf(USUAL_ITEMS)));
        if (limit == null || limit < 1 || limit > Page.MOST_ITEMS) {
            throw new ProblemException(
                    ProblemCode.BAD_VALUE, "limit must be a whole number from 1 to " + Page.MOST_ITEMS + ".", "limit");
        }
        return limit;
    }

    static ProblemException wrongCursor() {
        return new ProblemException(
                ProblemCode.BAD_VALUE, "after must be the next of an earlier page of this list.", "after");
    }
}
