package strew.gateway.push;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import strew.gateway.s3.protocol.PushProtocol;
import strew.gateway.s3.xml.XmlReader;

/// One long stream, as an ordinary multipart upload whose parts are deltas.
///
/// A failure leaves the upload open for the next push to resume, unless the command that writes the stream failed.
final class MultipartPush {
    private static final int MOST_AT_ONCE = 4;

    private final Pusher pusher;
    private final S3Location target;
    private final BaseChunkIndex bases;

    MultipartPush(Pusher pusher, S3Location target, BaseChunkIndex bases) {
        this.pusher = pusher;
        this.target = target;
        this.bases = bases;
    }

    void run(Part first, PartSplitter splitter) throws IOException {
        ExecutorService threads = Executors.newFixedThreadPool(
                MOST_AT_ONCE, Thread.ofPlatform().daemon().factory());
        try (var resumeLog = new ResumeLog(pusher.notesFolder, pusher.account, target, pusher.listener::note)) {
            Future<String> upload = threads.submit(() -> open(resumeLog));
            Deque<Future<String>> sending = new ArrayDeque<>();
            List<String> etags = new ArrayList<>();
            for (Part part = first; part != null; part = splitter.ended() ? null : next(splitter, upload, resumeLog)) {
                Part sent = part;
                sending.add(threads.submit(() -> send(sent, upload, resumeLog)));
                // A part and its delta may be in memory together, and the delta twice.
                long room = Math.clamp(Runtime.getRuntime().maxMemory() / 6 / splitter.nextLength(), 1, MOST_AT_ONCE);
                while (sending.size() >= room || (splitter.ended() && !sending.isEmpty())) {
                    etags.add(await(sending.removeFirst()));
                }
            }
            complete(await(upload), etags, resumeLog);
        } finally {
            threads.shutdownNow();
        }
    }

    private Part next(PartSplitter splitter, Future<String> upload, ResumeLog resumeLog) throws IOException {
        try {
            return splitter.next();
        } catch (CommandOutput.Failed e) {
            try {
                pusher.remote.delete(target, Map.of("uploadId", await(upload)));
                resumeLog.forget();
            } catch (IOException left) {
                pusher.listener.note("The parts that were sent stay until the next push, or until they expire. "
                        + left.getMessage());
            }
            throw e;
        }
    }

    private String open(ResumeLog resumeLog) throws IOException {
        String earlier = resumeLog.upload();
        if (earlier != null
                && "yes".equals(pusher.terms(target, Map.of("upload", earlier)).get("upload-open"))) {
            pusher.listener.note("Resuming an earlier push to " + target + ".");
            return earlier;
        }
        String id = pusher.remote.post(
                target,
                Map.of("uploads", ""),
                Pusher.typeOf(target),
                new byte[0],
                answer -> XmlReader.read(answer, "InitiateMultipartUploadResult", XmlReader::tree)
                        .one("UploadId")
                        .text());
        resumeLog.begin(id);
        return id;
    }

    private String send(Part part, Future<String> upload, ResumeLog resumeLog) throws IOException {
        String digest = part.digest();
        String id = await(upload);
        String etag = resumeLog.etagOf(part.number(), digest);
        if (etag == null) {
            etag = pusher.send(
                    target,
                    Map.of(PushProtocol.PARAMETER, "part", "uploadId", id, "partNumber", String.valueOf(part.number())),
                    part,
                    bases);
            resumeLog.stored(part.number(), digest, etag);
        }
        pusher.stored(part);
        return etag;
    }

    private void complete(String id, List<String> etags, ResumeLog resumeLog) throws IOException {
        var xml = new StringBuilder("<CompleteMultipartUpload>");
        for (int i = 0; i < etags.size(); i++) {
            xml.append("<Part><PartNumber>")
                    .append(i + 1)
                    .append("</PartNumber><ETag>")
                    .append(etags.get(i))
                    .append("</ETag></Part>");
        }
        try {
            pusher.remote.post(
                    target,
                    Map.of("uploadId", id),
                    "application/xml",
                    xml.append("</CompleteMultipartUpload>").toString().getBytes(US_ASCII),
                    PushClient::whole);
        } catch (ErrorResponseException e) {
            if (e.code().equals("InvalidPart")) {
                resumeLog.forget();
                throw new IOException(
                        "The parts of the earlier push have changed. Push again, which starts afresh.", e);
            }
            throw e;
        }
        resumeLog.forget();
    }

    /// Each request's own timeouts bound the wait.
    private static String await(Future<String> task) throws IOException {
        try {
            return task.get();
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            Throwables.throwIfInstanceOf(cause, IOException.class);
            Throwables.throwIfUnchecked(cause);
            throw new IllegalStateException(e);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The push was stopped.");
        }
    }
}
