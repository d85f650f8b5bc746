package strew.store.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import strew.store.catalog.Key;

/// An object's key inside a catalog key that goes on after it. A NUL is followed by a 1, and two end the text, so the
/// rows sort as their keys do.
final class KeyText {
    private KeyText() {}

    /// The prefix of the rows whose keys begin with a text.
    static Key prefix(Key table, String text) {
        return table.with(text.replace("\0", "\0\1"));
    }

    /// The prefix of one key's rows.
    static Key exact(Key table, String key) {
        return prefix(table, key).with(new byte[2]);
    }

    /// The bytes of the key that a row is about. For the end of a range of rows, the end of that range of keys.
    static byte[] within(Key table, Key row) {
        ByteBuffer in = row.after(table);
        var out = new ByteArrayOutputStream();
        while (in.hasRemaining()) {
            byte next = in.get();
            if (next == 0) {
                byte escape = in.get();
                if (escape == 0) {
                    break;
                }
                next = (byte) (escape - 1);
            }
            out.write(next);
        }
        return out.toByteArray();
    }

    static String of(Key table, Key row) {
        return new String(within(table, row), UTF_8);
    }
}
