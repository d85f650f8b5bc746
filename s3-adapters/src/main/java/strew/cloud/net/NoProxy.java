package strew.cloud.net;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;
import java.math.BigInteger;
import java.util.Locale;

/// Matches hosts against the list in `NO_PROXY`. It looks up no name.
final class NoProxy {
    private static final Splitter ENTRIES =
            Splitter.on(CharMatcher.whitespace().or(CharMatcher.is(','))).omitEmptyStrings();

    private NoProxy() {}

    static boolean lists(String list, String host, int port) {
        return ENTRIES.splitToStream(list.toLowerCase(Locale.ROOT)).anyMatch(entry -> matches(entry, host, port));
    }

    private static boolean matches(String entry, String host, int port) {
        int slash = entry.indexOf('/');
        if (slash >= 0) {
            Integer bits = Ints.tryParse(entry.substring(slash + 1));
            return bits != null && inNetwork(host, entry.substring(0, slash), bits);
        }
        try {
            HostAndPort listed = HostAndPort.fromString(entry);
            String domain = CharMatcher.anyOf("*.").trimLeadingFrom(listed.getHost());
            boolean below = !InetAddresses.isInetAddress(host) && host.endsWith("." + domain);
            return listed.getPortOrDefault(port) == port && (entry.equals("*") || host.equals(domain) || below);
        } catch (IllegalArgumentException _) {
            return false; // Other programs share the variable, and have forms of their own.
        }
    }

    private static boolean inNetwork(String host, String network, int bits) {
        if (!InetAddresses.isInetAddress(host) || !InetAddresses.isInetAddress(network)) {
            return false;
        }
        byte[] address = InetAddresses.forString(host).getAddress();
        byte[] first = InetAddresses.forString(network).getAddress();
        int free = Byte.SIZE * address.length - bits;
        return address.length == first.length
                && bits >= 0
                && free >= 0
                && new BigInteger(1, address).xor(new BigInteger(1, first)).bitLength() <= free;
    }
}
