package strew.testbed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/// An HTTP proxy that leads to one port on loopback, whatever it is asked for.
public final class LoopbackProxy implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    public final AtomicInteger admitted = new AtomicInteger();

    private final ServerSocket listener = new ServerSocket(0, 50, LOOPBACK);
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final int target;
    private final String login;

    /// @param login `user:password`, or empty to admit anyone
    public LoopbackProxy(int target, String login) throws IOException {
        this.target = target;
        this.login = login;
        acceptAll(listener, this::serve);
    }

    interface Handler {
        void serve(Socket client) throws IOException;
    }

    static void acceptAll(ServerSocket listener, Handler handler) {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    Thread.startVirtualThread(() -> {
                        try (client) {
                            handler.serve(client);
                        } catch (IOException _) {
                            // Either side hung up.
                        }
                    });
                }
            } catch (IOException _) {
                // Closed.
            }
        });
    }

    /// Sends `first` to the port, and then copies both ways until either side ends.
    static void relay(Socket client, int port, String first) throws IOException {
        try (Socket server = new Socket(LOOPBACK, port)) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            server.getOutputStream().write(first.getBytes(ISO_8859_1));
            Thread.startVirtualThread(() -> {
                try (server) {
                    client.getInputStream().transferTo(server.getOutputStream());
                } catch (IOException _) {
                    // Either side hung up.
                }
            });
            server.getInputStream().transferTo(client.getOutputStream());
        }
    }

    public String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    private void serve(Socket client) throws IOException {
        sockets.add(client);
        String head = head(client.getInputStream());
        if (!login.isEmpty()
                && !head.contains("Basic " + Base64.getEncoder().encodeToString(login.getBytes(ISO_8859_1)))) {
            answer(
                    client,
                    "407 Who\r\nProxy-Authenticate: Basic realm=\"test\"\r\nContent-Length: 0\r\nConnection: close");
            client.shutdownOutput();
            client.getInputStream().readAllBytes();
            return;
        }
        admitted.incrementAndGet();
        boolean tunnel = head.startsWith("CONNECT ");
        if (tunnel) {
            answer(client, "200 Connected");
        }
        // One request a connection, so that each has its target rewritten.
        relay(
                client,
                target,
                tunnel
                        ? ""
                        : head.replaceFirst("http://[^/]+", "")
                                .replaceAll("(?im)^(Proxy-[^:]+|Connection):.*\r\n", "")
                                .replaceFirst("\r\n", "\r\nConnection: close\r\n"));
    }

    private static void answer(Socket client, String status) throws IOException {
        client.getOutputStream().write(("HTTP/1.1 " + status + "\r\n\r\n").getBytes(ISO_8859_1));
    }

    private static String head(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        return head.toString();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
