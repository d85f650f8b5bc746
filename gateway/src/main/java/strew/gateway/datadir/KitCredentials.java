package strew.gateway.datadir;

import com.google.common.io.Closer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import strew.cloud.BlobContent;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudSpec;
import strew.gateway.config.Configuration;
import strew.gateway.config.Kit;
import strew.gateway.config.KitClouds;
import strew.gateway.terminal.CommandException;
import strew.store.publish.Head;

/// Checks that the credentials which go into a kit can read the clouds, and cannot write to them.
public final class KitCredentials {
    private KitCredentials() {}

    /// For whoever may not see the configuration: credentials that might write are not handed out.
    public static KitClouds proven(Path configuration, Map<String, String> environment) throws IOException {
        var clouds = new KitClouds(Configuration.read(configuration, environment), environment);
        List<String> doubts = check(configuration, clouds);
        if (!doubts.isEmpty()) {
            throw new CommandException(doubts.getFirst());
        }
        return clouds;
    }

    /// Fails if they are wrong, and otherwise gives a sentence for each cloud that could not tell.
    public static List<String> check(Path configuration, KitClouds clouds) throws IOException {
        List<String> doubts = new ArrayList<>();
        try (Closer opened = Closer.create()) {
            Kit.blank(configuration, clouds).open(opened).forEach((name, place) -> {
                // Directories are skipped: their permissions depend on the user's machine.
                if (!(place.spec() instanceof CloudSpec.Directory)) {
                    requireReadOnly(name, place.cloud().urgent(), doubts);
                }
            });
        }
        return doubts;
    }

    /// Tries a write, since comparing credentials would miss a second key with the same rights, or one that an SDK
    /// finds by itself.
    private static void requireReadOnly(String name, Cloud cloud, List<String> doubts) {
        String blob = "check-" + UUID.randomUUID();
        boolean reads = false;
        try {
            cloud.list(Head.PREFIX, null);
            reads = true;
            cloud.put(blob, BlobContent.of(new byte[1]));
        } catch (CloudException e) {
            if (e.kind() != CloudException.Kind.REFUSED) {
                doubts.add(
                        "The kit's credentials for cloud %s could not be checked. %s".formatted(name, e.getMessage()));
            } else if (!reads) {
                throw new CommandException(
                        "The kit's credentials cannot read cloud %s. %s".formatted(name, e.getMessage()));
            }
            return;
        }
        String left = "";
        try {
            cloud.delete(blob);
        } catch (CloudException _) {
            left = " The blob %s is left there, and may be deleted.".formatted(blob);
        }
        throw new CommandException(
                "The kit's credentials can write to cloud %s: give read-only ones.%s".formatted(name, left));
    }
}
