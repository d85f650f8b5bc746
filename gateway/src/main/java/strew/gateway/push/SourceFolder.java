package strew.gateway.push;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.util.Set;

/// A folder that is being pushed. A user who can write in it must not be able to use links to get outside files pushed.
public final class SourceFolder implements Closeable {
    private final Path path;
    private final Path real;
    private final boolean followLinks;
    private final DirectoryStream<Path> top;

    /// @param followLinks whether links may lead out of it
    @SuppressWarnings("StreamResourceLeak") // Closed with this.
    public SourceFolder(Path path, boolean followLinks) throws IOException {
        this.path = path;
        this.real = path.toRealPath();
        this.followLinks = followLinks;
        this.top = Files.newDirectoryStream(real);
        if (!followLinks && !(top instanceof SecureDirectoryStream)) {
            top.close();
            throw new IOException("This system cannot keep links from leading out of " + path
                    + ". Give --follow-links if you trust all who can write there.");
        }
    }

    /// As the user named it.
    public Path path() {
        return path;
    }

    /// Whether a path under the folder is to be skipped, because its links end outside.
    public boolean leadsOut(Path file) {
        try {
            return !followLinks && !file.toRealPath().startsWith(real);
        } catch (IOException _) {
            return false; // It leads nowhere, which opening it will say.
        }
    }

    /// Never opens a file that is outside, whatever is swapped for a link meanwhile.
    public InputStream open(Path file) throws IOException {
        return followLinks ? Files.newInputStream(file) : openResolved(file.toRealPath());
    }

    /// Goes down from the folder a name at a time, and fails at any link.
    InputStream openResolved(Path resolved) throws IOException {
        if (!resolved.startsWith(real)) {
            throw new IOException("It has become a link that leads out of the folder.");
        }
        return open((SecureDirectoryStream<Path>) top, real.relativize(resolved));
    }

    private static InputStream open(SecureDirectoryStream<Path> folder, Path relative) throws IOException {
        if (relative.getNameCount() == 1) {
            return Channels.newInputStream(folder.newByteChannel(relative, Set.of(READ, NOFOLLOW_LINKS)));
        }
        try (var next = folder.newDirectoryStream(relative.getName(0), NOFOLLOW_LINKS)) {
            return open(next, relative.subpath(1, relative.getNameCount()));
        }
    }

    @Override
    public void close() throws IOException {
        top.close();
    }
}
