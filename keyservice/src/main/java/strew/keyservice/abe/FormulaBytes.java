package strew.keyservice.abe;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteArrayDataOutput;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import strew.keyservice.formula.Formula;
import strew.keyservice.formula.Formula.Attribute;
import strew.keyservice.formula.Formula.Threshold;
import strew.keyservice.frame.Envelope;

/// Formulas and attributes as stored. They are not stored as text, so that neither the syntax nor the parser's limits
/// decide what can be decrypted. Writing refuses whatever reading would.
final class FormulaBytes {
    private static final int MAX_LEVELS = 64;
    private static final int MAX_NAME_BYTES = 4096;
    private static final String TOO_DEEP = "a formula can have at most 64 levels";
    private static final String TOO_LONG = "an attribute can have at most 4,096 bytes";

    private FormulaBytes() {}

    static void write(Formula formula, ByteArrayDataOutput out) {
        write(formula, 0, out);
    }

    static Formula read(ByteBuffer in) {
        return read(in, 0);
    }

    static void writeName(String name, ByteArrayDataOutput out) {
        byte[] bytes = name.getBytes(UTF_8);
        checkArgument(bytes.length <= MAX_NAME_BYTES, TOO_LONG);
        out.writeShort(bytes.length);
        out.write(bytes);
    }

    static Attribute readName(ByteBuffer in) {
        byte[] bytes = Envelope.take(in, Short.toUnsignedInt(in.getShort()));
        checkArgument(bytes.length <= MAX_NAME_BYTES, TOO_LONG);
        Attribute attribute = new Attribute(new String(bytes, UTF_8));
        checkArgument(Arrays.equals(bytes, attribute.name().getBytes(UTF_8)), "an attribute is not UTF-8 in NFC");
        return attribute;
    }

    private static void write(Formula formula, int level, ByteArrayDataOutput out) {
        checkArgument(level <= MAX_LEVELS, TOO_DEEP);
        switch (formula) {
            case Attribute(String name) -> {
                out.writeInt(0);
                writeName(name, out);
            }
            case Threshold(int needed, List<Formula> children) -> {
                out.writeInt(children.size());
                out.writeInt(needed);
                children.forEach(child -> write(child, level + 1, out));
            }
        }
    }

    private static Formula read(ByteBuffer in, int level) {
        checkArgument(level <= MAX_LEVELS, TOO_DEEP);
        int size = in.getInt();
        if (size == 0) {
            return readName(in);
        }
        int needed = in.getInt();
        List<Formula> children = new ArrayList<>();
        while (children.size() < size) {
            children.add(read(in, level + 1));
        }
        return new Threshold(needed, children);
    }
}
