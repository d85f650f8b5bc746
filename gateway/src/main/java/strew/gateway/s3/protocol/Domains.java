package strew.gateway.s3.protocol;

import com.google.common.base.Ascii;
import com.google.common.net.InetAddresses;
import com.google.common.net.InternetDomainName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The domains under which a host name is a bucket's, as in `bucket.s3.example.com`.
public final class Domains {
    public static final Domains NONE = new Domains(List.of());

    private static final Pattern ROOT_AND_PORT = Pattern.compile("\\.?(:\\d*)?$");

    private static final int LONGEST_HOST = 253;

    /// A way to read a host name as a bucket under a domain.
    public record Split(String bucket, String domain) {}

    /// The longest first, so that a domain inside another is not taken for a bucket.
    private final List<String> names;

    public Domains(List<InternetDomainName> domains) {
        names = domains.stream()
                .map(InternetDomainName::toString)
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    /// Reads a `Host` header. Gives null for a domain itself or any other host, where the bucket is in the path.
    @Nullable
    String bucketIn(String header) {
        if (names.isEmpty()) {
            return null;
        }
        String host = hostOf(header);
        for (String name : names) {
            if (host.equals(name)) {
                return null;
            }
            if (host.endsWith("." + name)) {
                String bucket = host.substring(0, host.length() - name.length() - 1);
                ObjectName.checkBucket(bucket);
                return bucket;
            }
        }
        return null;
    }

    /// The ways in which a host that is under no domain could hold a bucket, the shortest bucket first.
    List<Split> splitUnknown(String header) {
        if (header.indexOf('.') < 0) {
            return List.of();
        }
        String host = hostOf(header);
        if (host.length() > LONGEST_HOST
                || InetAddresses.isUriInetAddress(host)
                || names.stream().anyMatch(name -> host.equals(name) || host.endsWith("." + name))) {
            return List.of();
        }
        List<Split> splits = new ArrayList<>();
        for (int dot = host.indexOf('.'); dot >= 0; dot = host.indexOf('.', dot + 1)) {
            var split = new Split(host.substring(0, dot), host.substring(dot + 1));
            if (ObjectName.isBucket(split.bucket())) {
                splits.add(split);
            }
        }
        return splits;
    }

    private static String hostOf(String header) {
        return Ascii.toLowerCase(ROOT_AND_PORT.matcher(header).replaceFirst(""));
    }
}
