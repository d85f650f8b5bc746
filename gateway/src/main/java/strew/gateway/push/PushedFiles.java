package strew.gateway.push;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import strew.gateway.terminal.ErrorMessages;
import strew.store.Plurals;

/// Feeds files to a pusher. As aws-cli does, it goes on past a file that it cannot push.
public final class PushedFiles {
    private static final int SMALL_AT_ONCE = 8;

    private interface Visitor {
        void visit(Path file, BasicFileAttributes attributes) throws IOException;
    }

    private final Pusher pusher;
    private final PushProgress bar;
    private final boolean allowEmpty;
    private final AtomicLong skipped = new AtomicLong();
    private final AtomicLong pushed = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();
    private volatile @Nullable IOException fatal;

    public PushedFiles(Pusher pusher, PushProgress bar, boolean allowEmpty) {
        this.allowEmpty = allowEmpty;
        this.pusher = pusher;
        this.bar = bar;
    }

    public long pushed() {
        return pushed.get();
    }

    public long skipped() {
        return skipped.get();
    }

    public long failed() {
        return failed.get();
    }

    /// Pushes one file as one object.
    ///
    /// @param file null for standard input
    public void pushOne(@Nullable Path file, S3Location target, List<S3Location> bases) throws IOException {
        long size = file != null && Files.isRegularFile(file) ? Files.size(file) : -1;
        bar.expect(size);
        try (InputStream in = file == null ? new FileInputStream(FileDescriptor.in) : Files.newInputStream(file)) {
            pushStream(in, size, target, bases);
        }
    }

    /// Pushes a stream as one object.
    ///
    /// @param size -1 if unknown
    public void pushStream(InputStream in, long size, S3Location target, List<S3Location> bases) throws IOException {
        pusher.push(new Pusher.Job(in, size, target, bases, !bases.isEmpty(), allowEmpty));
        pushed.incrementAndGet();
    }

    /// Each file's bases are the objects of its own name under the given ones.
    public void pushTree(SourceFolder folder, S3Location target, List<S3Location> bases) throws IOException {
        Path root = folder.path();
        if (bar.visible()) {
            walk(folder, (_, attributes) -> bar.expect(attributes.size()), _ -> {}, (_, _) -> {});
        }
        var free = new Semaphore(SMALL_AT_ONCE);
        try (ExecutorService threads = Executors.newFixedThreadPool(SMALL_AT_ONCE)) {
            walk(
                    folder,
                    (file, attributes) -> {
                        String name = root.relativize(file).toString();
                        Runnable push = () -> pushInTree(
                                folder,
                                file,
                                attributes.size(),
                                target.child(name),
                                Lists.transform(bases, base -> base.child(name)));
                        if (!attributes.isRegularFile()) {
                            fail(
                                    file,
                                    attributes.isSymbolicLink()
                                            ? "It is a link to nothing."
                                            : "It is not a regular file.");
                        } else if (!root.resolve(name).equals(file)) {
                            fail(file, "Its name is not UTF-8, which a key must be.");
                        } else if (Pusher.isLarge(attributes.size())) {
                            push.run();
                        } else {
                            free.acquireUninterruptibly();
                            threads.execute(() -> {
                                try {
                                    push.run();
                                } finally {
                                    free.release();
                                }
                            });
                        }
                        throwIfFatal();
                    },
                    this::skip,
                    (file, e) -> fail(
                            file,
                            e instanceof FileSystemLoopException
                                    ? "It links to a folder that it is in."
                                    : ErrorMessages.sentence(e)));
        }
        throwIfFatal();
        if (!bases.isEmpty() && pusher.missedEveryBase()) {
            bar.say("No file had a base that you may read under %s."
                    .formatted(Joiner.on(" or ").join(bases)));
        }
    }

    private void pushInTree(SourceFolder folder, Path file, long size, S3Location target, List<S3Location> bases) {
        try (InputStream in = folder.open(file)) {
            pusher.push(new Pusher.Job(in, size, target, bases, false, allowEmpty));
            pushed.incrementAndGet();
        } catch (IOException e) {
            if (Pusher.isFatal(e)) {
                fatal = e;
            } else {
                fail(file, ErrorMessages.sentence(e));
            }
        } catch (RuntimeException e) {
            fail(file, e.toString());
        }
    }

    private void throwIfFatal() throws IOException {
        IOException failure = fatal;
        if (failure != null) {
            throw new IOException(
                    "Stopped after %s. %s".formatted(Plurals.count(pushed(), "object"), failure.getMessage()), failure);
        }
    }

    private void fail(Path file, String why) {
        failed.incrementAndGet();
        bar.say("Not pushed: \"%s\". %s".formatted(file, why));
    }

    private void skip(Path link) {
        skipped.incrementAndGet();
        bar.say("Skipped: \"%s\". It links out of the folder. --follow-links pushes what it leads to.".formatted(link));
    }

    private static void walk(
            SourceFolder folder, Visitor visitor, Consumer<Path> onLinkOut, BiConsumer<Path, IOException> onFailure)
            throws IOException {
        Files.walkFileTree(
                folder.path(), Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
                    private boolean admits(Path file) {
                        boolean out = folder.leadsOut(file);
                        if (out) {
                            onLinkOut.accept(file);
                        }
                        return !out;
                    }

                    @Override
                    public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                        return admits(directory) ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
                    }

                    @Override
                    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                        if (admits(file)) {
                            visitor.visit(file, attributes);
                        }
                        return FileVisitResult.CONTINUE;
                    }

                    @Override
                    public FileVisitResult visitFileFailed(Path file, IOException failure) {
                        if (admits(file)) {
                            onFailure.accept(file, failure);
                        }
                        return FileVisitResult.CONTINUE;
                    }
                });
    }
}
