package strew.gateway.http;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.net.InetAddresses;
import java.net.InetAddress;

/// The addresses whose first `bits` bits are those of `base`.
public record IpRange(InetAddress base, int bits) {
    public IpRange {
        checkArgument(bits >= 0 && bits <= width(base), "%s has no %s bits", base, bits);
    }

    /// Reads `10.0.0.0/8`, `fd00::/8` or a single address, or throws an [IllegalArgumentException]. Looks up no name.
    public static IpRange parse(String text) {
        int slash = text.indexOf('/');
        InetAddress base = InetAddresses.forString(slash < 0 ? text : text.substring(0, slash));
        return new IpRange(base, slash < 0 ? width(base) : Integer.parseInt(text.substring(slash + 1)));
    }

    public boolean contains(InetAddress address) {
        return width(address) == width(base)
                && InetAddresses.toBigInteger(address)
                                .xor(InetAddresses.toBigInteger(base))
                                .bitLength()
                        <= width(base) - bits;
    }

    private static int width(InetAddress address) {
        return address.getAddress().length * Byte.SIZE;
    }
}
