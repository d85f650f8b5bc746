package strew.cloud;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Checks and tidies the values in a [CloudSpec]. No message repeats a value, since it may be a misplaced secret.
final class SpecValues {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,254}");
    private static final Pattern FOLDERS = Pattern.compile("[\\w-][\\w.-]*(/[\\w-][\\w.-]*)*");
    private static final int MAX_PREFIX_LENGTH = 200;
    private static final CharMatcher SLASH = CharMatcher.is('/');

    private SpecValues() {}

    static String name(String key, String value) {
        checkArgument(
                NAME.matcher(value.strip()).matches(),
                "%s must be a plain name of letters, digits, '.', '_' and '-', with no scheme or slash",
                key);
        return value.strip();
    }

    /// Empty, or folders with one slash after each.
    static String prefix(String value) {
        String folders = SLASH.trimFrom(value.strip());
        if (folders.isEmpty()) {
            return "";
        }
        checkArgument(
                folders.length() <= MAX_PREFIX_LENGTH
                        && FOLDERS.matcher(folders).matches(),
                "prefix must be a path such as \"backups/strew\": up to %s ASCII letters, digits, '.', '_', '-' and"
                        + " '/', with no part that is empty or begins with a dot",
                MAX_PREFIX_LENGTH);
        return folders + "/";
    }

    static @Nullable String endpoint(@Nullable String value) {
        if (value == null) {
            return null;
        }
        String url = SLASH.trimTrailingFrom(value.strip());
        checkArgument(
                isPlainUrl(url),
                "endpoint must be a URL such as \"https://storage.example.com\", with no password or query");
        return url;
    }

    /// An empty secret is an error, and does not select the default credentials: it usually comes from an unset
    /// variable.
    static @Nullable String secret(String key, @Nullable String value) {
        if (value == null) {
            return null;
        }
        checkArgument(!value.isBlank(), "%s is empty", key);
        checkArgument(CharMatcher.javaIsoControl().matchesNoneOf(value.strip()), "%s must be on one line", key);
        return value.strip();
    }

    static String place(String bucket, String prefix, @Nullable String endpoint) {
        return SLASH.trimTrailingFrom(bucket + "/" + prefix) + (endpoint == null ? "" : " at " + endpoint);
    }

    private static boolean isPlainUrl(String text) {
        try {
            URI url = new URI(text);
            return ("https".equals(url.getScheme()) || "http".equals(url.getScheme()))
                    && url.getHost() != null
                    && url.getPort() <= 65_535
                    && url.getUserInfo() == null
                    && url.getQuery() == null
                    && url.getFragment() == null;
        } catch (URISyntaxException _) {
            return false;
        }
    }
}
