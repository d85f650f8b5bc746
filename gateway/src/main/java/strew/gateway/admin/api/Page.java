package strew.gateway.admin.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// A part of a list.
///
/// @param next what to send as `after` for the part that follows, and null on the last
/// @param total how many items match a search, on all its pages
public record Page<T>(
        List<T> items,
        @Nullable String next,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long total) {
    public static final int MOST_ITEMS = 1000;

    public Page(List<T> items, @Nullable String next) {
        this(items, next, null);
    }

    public <U> Page<U> map(Function<T, U> change) {
        return new Page<>(items.stream().map(change).toList(), next, total);
    }
}
