package strew.it.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/// Seals blobs under a store's first key, from `docs/format.md` alone, as whoever has its recovery key can.
public final class Forgery {
    private static final int SALT_AT = 25;
    private static final int HEADER_BYTES = 57;

    private final byte[] header;
    private final byte[] key;

    /// @param keyring the blob named `keyringName`
    public Forgery(String recoveryKey, String keyringName, byte[] keyring) throws GeneralSecurityException {
        byte[] outer = HexFormat.of()
                .parseHex(recoveryKey.strip().substring("STREW-KEY-1-".length()).replace("-", ""), 0, 64);
        this.header = Arrays.copyOf(keyring, HEADER_BYTES);
        byte[] plain = cipher(Cipher.DECRYPT_MODE, outer, keyringName)
                .doFinal(keyring, HEADER_BYTES, keyring.length - HEADER_BYTES);
        // After the field's name come the array's header, and two bytes for the first key's.
        int at = new String(plain, ISO_8859_1).indexOf("keys") + "keys".length() + 3;
        this.key = Arrays.copyOfRange(plain, at, at + 32);
    }

    public byte[] marker(String cloud, long generation) throws GeneralSecurityException {
        return seal("store", record(Map.of("cloud", cloud, "generation", generation)));
    }

    public byte[] epoch(String name, long leaseMillis) throws GeneralSecurityException {
        return seal(name, frame(record(Map.of("leaseMillis", leaseMillis, "gateway", "thief"))));
    }

    /// A first segment, which makes an empty store.
    public byte[] segment(String name) throws GeneralSecurityException {
        Map<String, Object> start = Map.of("epoch", Map.of("number", 0L, "writer", 0L), "sequence", 0L);
        Map<String, Object> parent = Map.of("position", start, "hash", "", "transaction", 0L);
        return seal(name, frame(record(Map.of("parent", parent, "transaction", 1L, "changes", List.of(), "time", 0L))));
    }

    private byte[] seal(String name, byte[] plain) throws GeneralSecurityException {
        return Bytes.concat(header, cipher(Cipher.ENCRYPT_MODE, key, name).doFinal(plain));
    }

    private Cipher cipher(int mode, byte[] under, String name) throws GeneralSecurityException {
        byte[] context = Bytes.concat("seal\0".getBytes(UTF_8), Arrays.copyOfRange(header, SALT_AT, HEADER_BYTES));
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                mode,
                new SecretKeySpec(Hashing.hmacSha256(under).hashBytes(context).asBytes(), "AES"),
                new GCMParameterSpec(128, new byte[12]));
        cipher.updateAAD(Bytes.concat(header, name.getBytes(UTF_8)));
        return cipher;
    }

    private static byte[] record(Map<String, Object> fields) {
        return Bytes.concat(new byte[] {2}, cbor(fields));
    }

    /// For short texts and maps, and empty lists.
    private static byte[] cbor(Object value) {
        return switch (value) {
            case Long number ->
                ByteBuffer.allocate(9).put((byte) 0x1b).putLong(number).array();
            case String text -> Bytes.concat(new byte[] {(byte) (0x60 + text.length())}, text.getBytes(UTF_8));
            case Map<?, ?> map ->
                map.entrySet().stream()
                        .map(field -> Bytes.concat(cbor(field.getKey()), cbor(field.getValue())))
                        .reduce(new byte[] {(byte) (0xa0 + map.size())}, Bytes::concat);
            default -> new byte[] {(byte) 0x80};
        };
    }

    /// A zstd frame of one raw block, of under 256 bytes.
    private static byte[] frame(byte[] content) {
        int block = content.length << 3 | 1;
        byte[] sizes = {(byte) content.length, (byte) block, (byte) (block >> 8), 0};
        return Bytes.concat(HexFormat.of().parseHex("28b52ffd20"), sizes, content);
    }
}
