package strew.gateway.http;

import java.time.Duration;

/// What one server allows its clients.
///
/// @param connections at this many, idle ones are closed, and new ones wait in the kernel's backlog
/// @param idle how long a connection may wait between requests; longer than the clients' own pools keep one
/// @param head how long a request's line and headers may take, from their first byte
/// @param stall how long a body may make no progress, in either direction
/// @param linger how long an unwanted body is read and dropped, so that the client can see an early answer
/// @param silence the interval between keep-alive messages; the Java SDK times out after 30 seconds, and botocore 60
record Limits(int connections, Duration idle, Duration head, Duration stall, Duration linger, Duration silence) {
    static final Limits DEFAULT = new Limits(
            HttpServer.MOST_CONNECTIONS,
            Duration.ofSeconds(120),
            Duration.ofSeconds(20),
            Duration.ofSeconds(120),
            Duration.ofSeconds(5),
            Duration.ofSeconds(20));

    static final int REQUEST_LINE_BYTES = 16 * 1024;
    static final int HEADER_BYTES = 64 * 1024;
    static final int HEADER_COUNT = 1024;
    static final int MOST_READ_BYTES = 256 * 1024;
    static final int PIPELINED_REQUESTS = 32;
    static final long LINGER_BYTES = 64L << 20;
    private static final int FEW_CONNECTIONS = 32;

    Limits withConnections(int connections) {
        return new Limits(connections, idle, head, stall, linger, silence);
    }

    /// How many bytes a connection may buffer each way: more while there are few, for speed, and less with many.
    static int windowBytes(int openConnections) {
        return openConnections <= FEW_CONNECTIONS ? 1024 * 1024 : openConnections <= 128 ? 256 * 1024 : 32 * 1024;
    }

    /// The most that one socket read takes, which may exceed the window. It is fixed when a connection is accepted.
    static int readBytes(int openConnections) {
        return openConnections <= FEW_CONNECTIONS ? MOST_READ_BYTES : 64 * 1024;
    }
}
