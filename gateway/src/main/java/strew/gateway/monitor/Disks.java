package strew.gateway.monitor;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/// Measures free disk space. A hung network mount blocks one thread, and its last figure is still reported.
final class Disks {
    private static final Duration TIMEOUT = Duration.ofMillis(500);

    private final Map<String, Long> free = new ConcurrentHashMap<>();
    private final Map<String, Thread> polls = new HashMap<>();

    /// Leaves out a folder that is not there. Not thread-safe.
    Map<String, Long> free(Map<String, Path> folders) {
        List<Thread> started = new ArrayList<>();
        folders.forEach((name, folder) -> {
            Thread last = polls.get(name);
            if (last == null || !last.isAlive()) {
                // Not virtual, since a file system that hangs would keep the carrier.
                Thread poll = Thread.ofPlatform().daemon().name("free space").start(() -> poll(name, folder));
                polls.put(name, poll);
                started.add(poll);
            }
        });
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        started.forEach(
                poll -> Uninterruptibles.joinUninterruptibly(poll, Duration.ofNanos(deadline - System.nanoTime())));
        free.keySet().retainAll(folders.keySet());
        return new TreeMap<>(free);
    }

    private void poll(String name, Path folder) {
        try {
            free.put(name, Files.getFileStore(folder).getUsableSpace());
        } catch (IOException _) {
            free.remove(name); // Its cloud is down, which has an alert of its own.
        }
    }
}
