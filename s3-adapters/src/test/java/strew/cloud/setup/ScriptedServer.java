package strew.cloud.setup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.io.CharStreams;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/// Answers HTTP requests from a script, to give the faults that no real server gives on demand.
final class ScriptedServer implements AutoCloseable {
    interface Answer {
        void give(Socket client) throws IOException, InterruptedException;
    }

    private static final int MAX_KEPT_BYTES = 2000;

    final Semaphore hanging = new Semaphore(0);
    final Semaphore hungUp = new Semaphore(0);

    /// The requests since [#play], each with its headers and the start of its body.
    final List<String> received = new CopyOnWriteArrayList<>();

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.ofLiteral("127.0.0.1"));
    private final AtomicInteger requests = new AtomicInteger();
    private volatile List<Answer> script = List.of();

    ScriptedServer() throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    Thread.startVirtualThread(() -> serve(client));
                }
            } catch (IOException _) {
                // Closed.
            }
        });
    }

    String endpoint() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    /// The last answer repeats.
    void play(Answer... answers) {
        requests.set(0);
        received.clear();
        script = List.of(answers);
    }

    int requests() {
        return requests.get();
    }

    static Answer answer(int status, String body, String... headers) {
        return claiming(body.length(), status, body, headers);
    }

    static Answer claiming(long length, int status, String body, String... headers) {
        StringBuilder head = new StringBuilder("HTTP/1.1 " + status + " Scripted\r\nConnection: close\r\n");
        for (String header : headers) {
            head.append(header).append("\r\n");
        }
        byte[] bytes = (head + "Content-Length: " + length + "\r\n\r\n" + body).getBytes(ISO_8859_1);
        return client -> client.getOutputStream().write(bytes);
    }

    static Answer reset() {
        return client -> client.setSoLinger(true, 0);
    }

    /// Sends `start`, then waits for the client to hang up.
    Answer hangAfter(Answer start) {
        return client -> {
            start.give(client);
            hanging.release();
            try {
                client.getInputStream().readAllBytes();
            } finally {
                hungUp.release();
            }
        };
    }

    private void serve(Socket client) {
        try (client) {
            BufferedReader in = new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
            StringBuilder request = new StringBuilder();
            long length = 0;
            for (String line; (line = in.readLine()) != null && !line.isEmpty(); ) {
                request.append(line).append('\n');
                if (line.toLowerCase(Locale.ROOT).startsWith("content-length:")) {
                    length =
                            Long.parseLong(line.substring(line.indexOf(':') + 1).strip());
                }
            }
            for (int kept = 0; length > 0 && kept < MAX_KEPT_BYTES; kept++, length--) {
                request.append((char) in.read());
            }
            CharStreams.skipFully(in, length);
            received.add(request.toString());
            script.get(Math.min(requests.getAndIncrement(), script.size() - 1)).give(client);
        } catch (IOException | InterruptedException _) {
            // The client hung up.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
