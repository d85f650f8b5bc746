package strew.gateway.config;

import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import strew.store.config.Schedule;
import strew.store.config.Tuning;

/// `[tuning]` and `[schedule]`: the settings that change nothing about what stored data means.
final class TuningSettings {
    private static final long KIB = 1L << 10;
    private static final long MIB = 1L << 20;
    private static final long TIB = 1L << 40;
    private static final long MOST_DOWNLOAD = 1024 * TIB;
    private static final String TIME = "([01]?\\d|2[0-3]|24(?=:00)):([0-5]\\d)";
    private static final Pattern HOURS = Pattern.compile(TIME + "\\h*\\p{Pd}\\h*" + TIME);

    private TuningSettings() {}

    static Tuning tuning(TomlTable table) {
        table.allow(
                "memory_budget",
                "recipe_cache",
                "catalog_cache",
                "pack_size",
                "write_deadline",
                "lease",
                "checkpoint_size",
                "greedy_reads",
                "spool_size");
        Tuning usual = Tuning.defaults();
        long memoryBudget = table.size("memory_budget", 32 * MIB, TIB).orElse(usual.memoryBudget());
        long heap = Runtime.getRuntime().maxMemory();
        if (memoryBudget > heap / 2) {
            throw table.invalid(
                    "memory_budget",
                    "is over half of the heap of %s; lower it, or raise -Xmx in STREW_JAVA_OPTS"
                            .formatted(Units.formatSize(heap)));
        }
        Duration lease = table.duration("lease").orElse(usual.lease());
        if (lease.toMillis() < 100 || lease.toMillis() > 60_000) {
            throw table.invalid("lease", "must be from \"100ms\" to \"60s\"");
        }
        return new Tuning(
                memoryBudget,
                table.size("recipe_cache", MIB, 16 * TIB).orElse(usual.recipeCacheBytes()),
                table.size("pack_size", 64 * KIB, 64 * MIB)
                        .map(Math::toIntExact)
                        .orElse(usual.packBytes()),
                table.duration("write_deadline").orElse(usual.writeDeadline()),
                lease,
                table.size("checkpoint_size", KIB, 1024 * MIB).orElse(usual.checkpointBytes()),
                table.flag("greedy_reads").orElse(usual.greedyReads()),
                table.size("spool_size", 0, 1024 * TIB).orElse(usual.spoolBytes()),
                table.size("catalog_cache", 8 * MIB, TIB).orElse(usual.catalogCacheBytes()));
    }

    static Schedule schedule(TomlTable table) {
        table.allow("scrub_every", "gc_every", "grace", "upload_expiry", "monthly_download", "window");
        Schedule usual = Schedule.DEFAULT;
        return new Schedule(
                period(table, "scrub_every").orElse(usual.scrubEvery()),
                period(table, "gc_every").orElse(usual.collectEvery()),
                table.duration("grace").orElse(usual.grace()),
                period(table, "upload_expiry").orElse(usual.uploadExpiry()),
                monthlyDownload(table).orElse(usual.monthlyDownloadBytes()),
                table.says("window", TomlTable.OFF)
                        ? null
                        : table.value(
                                        "window",
                                        "two times of day, written like \"01:00-05:00\"",
                                        TuningSettings::window)
                                .orElse(usual.window()));
    }

    /// Zero is refused, since it could mean "never" or "at once".
    private static Optional<Duration> period(TomlTable table, String key) {
        return table.unless(
                key,
                TomlTable.OFF,
                Duration.ZERO,
                _ -> table.duration(key).map(period -> {
                    if (period.isZero()) {
                        throw table.invalid(key, "must be above zero, or \"off\"");
                    }
                    return period;
                }));
    }

    private static Optional<Long> monthlyDownload(TomlTable table) {
        String key = "monthly_download";
        if (table.says(key, TomlTable.OFF)) {
            throw table.invalid(key, "could mean two things; write 0 for no downloads, or \"unlimited\"");
        }
        return table.unless(key, "unlimited", MOST_DOWNLOAD, _ -> table.size(key, 0, MOST_DOWNLOAD));
    }

    private static Optional<Schedule.Window> window(String text) {
        Matcher hours = HOURS.matcher(text.strip());
        if (!hours.matches()) {
            return Optional.empty();
        }
        return Optional.of(new Schedule.Window(time(hours, 1), time(hours, 3), ZoneId.systemDefault()));
    }

    private static LocalTime time(Matcher hours, int group) {
        return LocalTime.of(Integer.parseInt(hours.group(group)) % 24, Integer.parseInt(hours.group(group + 1)));
    }
}
