package strew.gateway.terminal;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Keeps users' text as text, in a log, on a terminal and in a shell.
public final class Text {
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    private static final Pattern PLAIN_WORD = Pattern.compile("[\\w./:+@,-]+");

    private Text() {}

    /// Escapes what could forge a log line, control a terminal or reorder what is shown.
    public static String printable(String text) {
        return UNPRINTABLE
                .matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(
                        "\\u%04x".formatted(match.group().codePointAt(0))));
    }

    /// Quotes text, where that is needed, so that a shell takes it as one word.
    public static String shellWord(String text) {
        return PLAIN_WORD.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
