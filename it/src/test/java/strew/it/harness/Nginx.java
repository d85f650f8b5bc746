package strew.it.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// nginx, with its files in a sandbox.
public final class Nginx {
    private Nginx() {}

    /// Starts it with `site` in its `http` block.
    public static Child start(Sandbox sandbox, String site) throws Exception {
        String folders = Stream.of("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
                .map("%1$s_temp_path tmp/%1$s;"::formatted)
                .collect(Collectors.joining("\n"));
        // Only root changes its workers' user. The default one cannot enter a sandbox, and its group may not exist.
        Files.writeString(sandbox.path("nginx.conf"), """
                daemon off;
                user root;
                pid nginx.pid;
                events {}
                http {
                    access_log off;
                    %s
                    %s
                }
                """.formatted(folders, site));
        // conda's bin/nginx is a script that sets a prefix of its own.
        Path nginx = Checkout.tool("nginx").toRealPath().getParent().resolveSibling("sbin/nginx");
        return sandbox.start(nginx, "-p", sandbox.path("").toString(), "-c", "nginx.conf", "-e", "stderr");
    }

    /// Sends each request to the next of the servers in turn, and gives its own address.
    public static URI balance(Sandbox sandbox, List<URI> servers) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        int port;
        try (var free = new ServerSocket(0, 0, loopback)) {
            port = free.getLocalPort();
        }
        String members = servers.stream()
                .map(server -> "server " + server.getAuthority() + ";")
                .collect(Collectors.joining());
        start(sandbox, """
                upstream gateways { %s }
                server {
                    listen 127.0.0.1:%d;
                    location / { proxy_pass http://gateways; proxy_http_version 1.1; proxy_set_header Host $http_host; }
                }
                """.formatted(members, port));
        Eventually.until("nginx listens", () -> {
            try (var _ = new Socket(loopback, port)) {
                return true;
            } catch (IOException _) {
                return false;
            }
        });
        return URI.create("http://127.0.0.1:" + port);
    }
}
