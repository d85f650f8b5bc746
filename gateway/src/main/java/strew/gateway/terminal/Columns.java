package strew.gateway.terminal;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import strew.gateway.config.Units;
import tools.jackson.databind.JsonNode;

/// Lays the admin API's values out in columns.
public final class Columns {
    private static final String NONE = "-";
    /// So that one long name does not push every row aside.
    private static final int WIDEST = 40;

    private static final Pattern NO_WIDTH = Pattern.compile("[\\p{Mn}\\p{Me}]");
    private static final Pattern WIDE = Pattern.compile(
            "[\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsHangul}\\p{IsEmoji_Presentation}\\uFF01-\\uFF60]");

    private Columns() {}

    public static void print(List<String> heading, List<List<String>> rows) {
        List<List<String>> lines = Stream.concat(Stream.of(heading), rows.stream())
                .map(row -> row.stream().map(Text::printable).toList())
                .toList();
        int[] widths = new int[heading.size()];
        Arrays.setAll(
                widths,
                i -> Math.min(
                        WIDEST,
                        lines.stream().mapToInt(row -> width(row.get(i))).max().orElseThrow()));
        for (List<String> row : lines) {
            var line = new StringBuilder();
            for (int i = 0; i < widths.length; i++) {
                line.append(row.get(i)).repeat(' ', 2 + Math.max(0, widths[i] - width(row.get(i))));
            }
            System.out.println(line.toString().stripTrailing());
        }
    }

    /// About how many columns of a terminal printable text takes.
    public static int width(String text) {
        String spaced = WIDE.matcher(NO_WIDTH.matcher(text).replaceAll("")).replaceAll("  ");
        return spaced.codePointCount(0, spaced.length());
    }

    /// A value or a list of them, or a dash for none.
    public static String cell(JsonNode value) {
        if (value.isArray()) {
            return value.isEmpty()
                    ? NONE
                    : value.valueStream().map(JsonNode::asString).collect(Collectors.joining(", "));
        }
        return value.isNull() ? NONE : value.asString();
    }

    public static String cell(JsonNode item, String field) {
        return cell(item.required(field));
    }

    public static String size(JsonNode item, String field) {
        return item.required(field).isNull()
                ? NONE
                : Units.formatSize(item.required(field).asLong());
    }

    public static String time(JsonNode item, String field) {
        return item.required(field).isNull()
                ? NONE
                : Instant.parse(cell(item, field))
                        .truncatedTo(ChronoUnit.SECONDS)
                        .toString();
    }
}
