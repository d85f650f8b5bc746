package strew.keyservice.wire;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;

/// Warns of each topic at most once a minute, and then says how many warnings it left out.
public final class RateLimitedLog {
    private static final long QUIET_NANOS = Duration.ofMinutes(1).toNanos();

    private record Topic(long loggedAtNanos, long leftOut) {}

    private final Logger log;
    private final Map<String, Topic> topics = new HashMap<>();

    public RateLimitedLog(Logger log) {
        this.log = log;
    }

    /// Topics must come from a bounded set, never from text that a client chose.
    public synchronized void warn(String topic, String sentence) {
        long now = System.nanoTime();
        Topic last = topics.get(topic);
        if (last != null && now - last.loggedAtNanos() < QUIET_NANOS) {
            topics.put(topic, new Topic(last.loggedAtNanos(), last.leftOut() + 1));
            return;
        }
        topics.put(topic, new Topic(now, 0));
        if (last == null || last.leftOut() == 0) {
            log.warn("{}", sentence);
        } else {
            log.warn("{} ({} more like this since the last.)", sentence, last.leftOut());
        }
    }
}
