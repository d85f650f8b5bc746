package strew.gateway.admin.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// A part of a list. `next` is what to send as `after` for the part that follows, and null on the last.
public record Page<T>(List<T> items, @Nullable String next) {
    public static final int MOST_ITEMS = 1000;
}
