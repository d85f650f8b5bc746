package strew.testbed;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/// How to run each server: every port on loopback, no telemetry or update check, and nothing of the user's home or
/// environment.
record Launch(ProcessBuilder process, int port) {
    /// Below the range that the kernel gives to outgoing connections, so that a stopped server's port stays free.
    private static final int FIRST_PORT = 20_000;

    private static final int PORTS = 10_000;

    /// @param versions whether fake-gcs-server must keep versions, which it does only in memory
    static Launch of(Backend backend, Path directory, boolean versions) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(Programs.find(backend.program()).toString()));
        Files.createDirectories(directory.resolve("data"));
        int port = freePorts(backend == Backend.SEAWEEDFS ? 8 : 1);
        // Paths are relative, so that the directory's name cannot matter.
        String arguments = switch (backend) {
            case MINIO -> "server data --quiet --address 127.0.0.1:" + port;
            case SEAWEEDFS -> seaweedArguments(directory, port);
            case FAKE_GCS ->
                (versions ? "-backend memory" : "-filesystem-root data")
                        + " -scheme http -host 127.0.0.1 -log-level warn -port " + port + " -public-host 127.0.0.1:"
                        + port;
            case AZURITE ->
                "--skipApiVersionCheck --disableTelemetry --silent --location data --blobHost 127.0.0.1 --blobPort "
                        + port;
        };
        command.addAll(List.of(arguments.split(" ", -1)));

        ProcessBuilder process = new ProcessBuilder(command).directory(directory.toFile());
        process.environment().keySet().retainAll(List.of("PATH"));
        process.environment().put("HOME", directory.toAbsolutePath().toString());
        process.environment().putAll(environment(backend));
        return new Launch(process, port);
    }

    private static Map<String, String> environment(Backend backend) {
        return switch (backend) {
            case MINIO ->
                Map.of(
                        "MINIO_ROOT_USER",
                        Backend.ACCESS_KEY,
                        "MINIO_ROOT_PASSWORD",
                        Backend.SECRET_KEY,
                        "MINIO_SITE_REGION",
                        Backend.REGION,
                        "MINIO_BROWSER",
                        "off",
                        "MINIO_UPDATE",
                        "off",
                        "MINIO_CALLHOME_ENABLE",
                        "off");
            case AZURITE -> Map.of("AZURITE_ACCOUNTS", Backend.ACCOUNT + ":" + Backend.ACCOUNT_KEY);
            case SEAWEEDFS, FAKE_GCS -> Map.of();
        };
    }

    private static String seaweedArguments(Path directory, int port) throws IOException {
        Files.writeString(directory.resolve("s3.json"), """
                {"identities": [{"name": "admin", "actions": ["Admin"],
                                 "credentials": [{"accessKey": "%1$s", "secretKey": "%3$s"}]},
                                {"name": "shares", "actions": ["Read:shares", "Write:shares", "List:shares"],
                                 "credentials": [{"accessKey": "%4$s", "secretKey": "%3$s"}]},
                                {"name": "user", "actions": ["Read", "Write", "List"],
                                 "credentials": [{"accessKey": "%2$s", "secretKey": "%3$s"}]}]}
                """.formatted(
                        Backend.SEAWEED_ADMIN_KEY, Backend.ACCESS_KEY, Backend.SECRET_KEY, Backend.SEAWEED_SHARES_KEY));
        StringBuilder arguments = new StringBuilder("server -dir=data -ip=127.0.0.1 -ip.bind=127.0.0.1")
                .append(" -master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=256")
                .append(" -master.electionTimeout=1s -master.heartbeatInterval=100ms")
                .append(" -volume.max=200 -volume.preStopSeconds=0 -volume.minFreeSpace=0")
                .append(" -s3 -s3.config=s3.json -s3.port.iceberg=0")
                .append(" -s3.localSocket=s3.sock -filer.localSocket=filer.sock");
        int next = port;
        for (String part : List.of("s3", "master", "volume", "filer")) {
            arguments.append(" -%1$s.port=%2$d -%1$s.port.grpc=%3$d".formatted(part, next, next + 1));
            next += 2;
        }
        return arguments.toString();
    }

    /// The first of `count` free ports in a row.
    static int freePorts(int count) throws IOException {
        for (int tries = 1; ; tries++) {
            int first = FIRST_PORT + ThreadLocalRandom.current().nextInt(PORTS);
            try {
                for (int port = first; port < first + count; port++) {
                    new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
                }
                return first;
            } catch (IOException e) {
                if (tries == 100) {
                    throw e;
                }
            }
        }
    }
}
