package strew.gateway.s3.payload;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import strew.gateway.s3.checksum.Digester;

/// A stream's MD5, computed on another core from copies of its bytes, so that one stream can use the machine.
///
/// All streams share a few blocks for those copies. One that finds none free does its own hashing.
final class TrailingMd5 {
    private static final int BLOCK_BYTES = 256 * 1024;
    private static final int TOO_FEW_TO_HAND_OVER = 32 * 1024;
    private static final int BLOCKS = Math.min(32, 4 * Runtime.getRuntime().availableProcessors());
    private static final BlockingQueue<byte[]> FREE = new ArrayBlockingQueue<>(
            BLOCKS,
            false,
            Stream.generate(() -> new byte[BLOCK_BYTES]).limit(BLOCKS).toList());

    private final Digester md5 = Digester.of("MD5");
    private CompletableFuture<?> hashed = CompletableFuture.completedFuture(true);

    void update(byte[] bytes, int offset, int length) {
        for (int at = 0; at < length; at += BLOCK_BYTES) {
            take(bytes, offset + at, Math.min(BLOCK_BYTES, length - at));
        }
    }

    private void take(byte[] bytes, int offset, int length) {
        byte[] block = length < TOO_FEW_TO_HAND_OVER && hashed.isDone() ? null : FREE.poll();
        if (block == null) {
            hashed.join();
            md5.update(bytes, offset, length);
            return;
        }
        System.arraycopy(bytes, offset, block, 0, length);
        hashed = hashed.thenRunAsync(() -> md5.update(block, 0, length)).whenComplete((_, _) -> FREE.add(block));
    }

    byte[] finish() {
        hashed.join();
        return md5.finish();
    }
}
