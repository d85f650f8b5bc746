package strew.store.access;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.keyservice.abe.Serials;
import strew.keyservice.formula.Formula;
import strew.store.StoreException;
import strew.store.admin.User;
import strew.store.admin.Users;
import strew.store.catalog.Key;
import strew.store.catalog.Table;
import strew.store.catalog.View;

/// What names and values may be. Any text is allowed that XML and a formula can carry.
final class NameRules {
    static final int MOST_ATTRIBUTES = 100;

    private static final int LONGEST_NAME = 128;
    private static final int LONGEST_TEXT = 256;
    private static final Pattern UNFIT = Pattern.compile("[\\p{Cs}\\uFFFE\\uFFFF\\p{Cc}&&[^\\t\\n\\r]]");
    // Format characters, and the fillers and selectors that Unicode also draws as nothing.
    private static final Pattern INVISIBLE = Pattern.compile(
            "[\\p{Cf}\\u034F\\u115F\\u1160\\u17B4\\u17B5\\u180B-\\u180F\\u2800\\u3164\\uFE00-\\uFE0F\\uFFA0\\x{E0100}-\\x{E01EF}]");
    private static final String EMAIL_PART = "[^@.,;<>\\p{Z}\\p{C}]++";
    private static final Pattern EMAIL = Pattern.compile("%1$s(\\.%1$s)*+@%1$s(\\.%1$s)*+".formatted(EMAIL_PART));
    // A slash, a comma or a space would end the access key in a signature's header.
    private static final Pattern ACCESS_KEY = Pattern.compile("[\\p{Graph}&&[^/,=]]{3,128}");
    private static final Pattern SECRET_KEY = Pattern.compile("\\p{Graph}{8,256}");

    private NameRules() {}

    /// A new name, in the form in which it is stored. `what` begins the complaint.
    static String name(String what, String name) {
        String normal = text(what, name, LONGEST_NAME);
        if (normal.equals(".") || normal.equals("..")) {
            throw StoreException.refused("%s cannot be one dot or two, which no URL could name.", what);
        }
        return normal;
    }

    /// The key of a name that is looked up, however its accents were typed.
    static Key key(Table table, String name) {
        return table.key().with(Formula.normalise(name));
    }

    static <T> List<T> page(View catalog, Table table, String after, int max, Class<T> type) {
        return catalog.scan(key(table, after).next(), table.key().end(), max).stream()
                .map(row -> row.as(type))
                .toList();
    }

    static @Nullable String email(@Nullable String email) {
        String normal = email == null ? null : text("An email address", email, LONGEST_TEXT);
        if (normal != null && !EMAIL.matcher(normal).matches()) {
            throw StoreException.refused("An email address is written like name@example.org.");
        }
        return normal;
    }

    /// Fails if the table has another name that differs from this one only in what cannot be seen.
    static void requireDistinct(View catalog, Table table, String what, String name) {
        String looks = visible(name);
        for (String other : Iterables.concat(
                List.of(User.ROOT),
                Iterables.transform(catalog.rows(table.key()), row -> row.key().textAfter(table.key())))) {
            if (!other.equals(name) && visible(other).equals(looks)) {
                throw conflict("There is a %s %s already, which differs only in characters that cannot be seen."
                        .formatted(what, other));
            }
        }
    }

    private static String visible(String name) {
        return CharMatcher.whitespace()
                .trimAndCollapseFrom(Formula.normalise(INVISIBLE.matcher(name).replaceAll("")), ' ');
    }

    static SortedSet<String> attributes(Set<String> attributes) {
        if (attributes.size() > MOST_ATTRIBUTES) {
            throw StoreException.refused("A user may have %d attributes at most.", MOST_ATTRIBUTES);
        }
        SortedSet<String> normal = new TreeSet<>();
        for (String attribute : attributes) {
            if (Stream.of("user:", "tenant:", Serials.PREFIX).anyMatch(Formula.normalise(attribute)::startsWith)) {
                throw StoreException.refused(
                        "An attribute cannot begin with user:, tenant: or kit:, which strew itself gives out.");
            }
            normal.add(text("An attribute", attribute, LONGEST_TEXT));
        }
        return normal;
    }

    static void check(Users.KeyPair keys) {
        if (!ACCESS_KEY.matcher(keys.accessKey()).matches()) {
            throw StoreException.refused(
                    "An access key has 3 to 128 ASCII characters, with no space, slash, comma or equals sign.");
        }
        if (!SECRET_KEY.matcher(keys.secretKey()).matches()) {
            throw StoreException.refused("A secret key has 16 to 256 ASCII characters, with no space.");
        }
    }

    private static String text(String what, String text, int longest) {
        String normal = Formula.normalise(text);
        if (normal.isEmpty() || normal.length() > longest) {
            throw StoreException.refused("%s has 1 to %d characters.", what, longest);
        }
        if (UNFIT.matcher(normal).find()) {
            throw StoreException.refused("%s cannot hold control characters.", what);
        }
        if (!CharMatcher.whitespace().trimFrom(normal).equals(normal)) {
            throw StoreException.refused("%s cannot begin or end with white space.", what);
        }
        return normal;
    }

    static StoreException notFound(String what, String name) {
        return new StoreException(StoreException.Reason.NOT_FOUND, "There is no %s %s.".formatted(what, name));
    }

    static StoreException conflict(String message) {
        return new StoreException(StoreException.Reason.CONFLICT, message);
    }
}
