package strew.gateway.server;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.net.InetSocketAddress;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;
import strew.gateway.http.Handler;
import strew.gateway.http.HttpServer;
import strew.gateway.http.Transport;
import strew.gateway.terminal.CommandException;

/// `HOST:PORT`, from the command line to a listening server.
public final class ListenAddress implements ITypeConverter<InetSocketAddress> {
    @Override
    public InetSocketAddress convert(String text) {
        HostAndPort parsed;
        try {
            parsed = HostAndPort.fromString(text).requireBracketsForIPv6();
        } catch (IllegalArgumentException _) {
            throw malformed(text);
        }
        if (!parsed.hasPort() || parsed.getHost().isEmpty()) {
            throw malformed(text);
        }
        var address = new InetSocketAddress(parsed.getHost(), parsed.getPort());
        if (address.isUnresolved()) {
            throw new TypeConversionException("the host '%s' is not known".formatted(parsed.getHost()));
        }
        return address;
    }

    /// Starts a server on the address.
    ///
    /// @param option the option that chose the address, for the error
    public static HttpServer listen(
            InetSocketAddress address, String option, Transport transport, int connections, Handler handler) {
        try {
            return HttpServer.start(address, handler, transport, connections);
        } catch (IOException e) {
            throw new CommandException("Cannot listen on %s (%s): choose another address with %s."
                    .formatted(
                            HostAndPort.fromParts(address.getHostString(), address.getPort()), e.getMessage(), option));
        }
    }

    private static TypeConversionException malformed(String text) {
        return new TypeConversionException(
                "'%s' is not HOST:PORT, such as 127.0.0.1:9000, [::1]:9000 or 0.0.0.0:9000".formatted(text));
    }
}
