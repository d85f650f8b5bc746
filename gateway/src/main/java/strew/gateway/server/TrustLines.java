package strew.gateway.server;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import strew.gateway.terminal.Text;
import strew.gateway.tls.Certificates;
import strew.gateway.tls.Trust;

/// What the greeting adds so that clients accept the server's certificate.
///
/// @param root a file that they must trust, if one is needed and known
/// @param advice a paragraph, or nothing
record TrustLines(@Nullable Path root, String advice) {
    private static final TrustLines NONE = new TrustLines(null, "");

    static TrustLines of(@Nullable Certificates certificates) {
        if (certificates == null) {
            return NONE;
        }
        return switch (Trust.of(certificates.current().chain())) {
            case PUBLIC -> NONE;
            case OWN_FILE -> new TrustLines(certificates.file(), "");
            case OTHER_FILE -> new TrustLines(null, """
                    The chain in %s leads to no public authority. Add any missing intermediates to it.
                    For a private authority, set AWS_CA_BUNDLE, RCLONE_CA_CERT and RESTIC_CACERT to its certificate's file.

                    """.formatted(certificates.file()));
        };
    }

    /// Goes at the end of another line, and is empty if the client needs nothing.
    String setting(String variable) {
        return root == null ? "" : "\n  export " + variable + "=" + Text.shellWord(root.toString());
    }
}
