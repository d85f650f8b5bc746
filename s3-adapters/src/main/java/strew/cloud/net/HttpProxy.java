package strew.cloud.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// An outbound proxy. `user` is null if it takes no password.
public record HttpProxy(String host, int port, @Nullable String user, String password) {
    public static final String AUTHORIZATION = "Proxy-Authorization";

    /// The value of the [#AUTHORIZATION] header.
    public Optional<String> authorization() {
        return Optional.ofNullable(user)
                .map(name -> "Basic " + Base64.getEncoder().encodeToString((name + ":" + password).getBytes(UTF_8)));
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
