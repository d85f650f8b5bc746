package strew.keyservice.formula;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableSet;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// A condition on a user's attributes. There is no negation, so gaining an attribute never shuts a user out.
///
/// `toString()` is canonical, stays on one line, and parses back to an equal formula if that is within the parser's
/// limits, as every parsed formula is.
public sealed interface Formula {
    /// Admits any user who holds `name`, which is kept in NFC.
    record Attribute(String name) implements Formula {
        public Attribute {
            checkArgument(!name.isEmpty(), "an attribute cannot be empty");
            // Half of a surrogate pair would be stored as "?", and so become another attribute.
            checkArgument(UTF_8.newEncoder().canEncode(name), "an attribute must be valid Unicode");
            name = normalise(name);
        }

        @Override
        public String toString() {
            return Printer.print(this);
        }
    }

    /// Admits a user whom at least `needed` of the children admit: 1 is `or`, and all of them is `and`.
    record Threshold(int needed, List<Formula> children) implements Formula {
        public Threshold {
            children = List.copyOf(children);
            checkArgument(!children.isEmpty(), "a formula needs at least one attribute");
            checkArgument(needed >= 1 && needed <= children.size(), "cannot need %s of %s", needed, children.size());
        }

        @Override
        public String toString() {
            return Printer.print(this);
        }
    }

    /// Reads text such as `finance and (eu or 2 of (a, b, c))`.
    ///
    /// @throws FormulaException if it is malformed or past a limit
    static Formula parse(String text) {
        return Parser.parse(text);
    }

    /// The form in which attributes are compared.
    static String normalise(String attribute) {
        return Normalizer.normalize(attribute, Normalizer.Form.NFC);
    }

    static Formula attribute(String name) {
        return new Attribute(name);
    }

    /// The `and` of one or more parts.
    static Formula all(List<? extends Formula> parts) {
        return parts.size() == 1 ? parts.getFirst() : new Threshold(parts.size(), List.copyOf(parts));
    }

    /// The `or` of one or more parts.
    static Formula any(List<? extends Formula> parts) {
        return parts.size() == 1 ? parts.getFirst() : new Threshold(1, List.copyOf(parts));
    }

    default boolean admits(Set<String> attributes) {
        return holds(this, normalised(attributes));
    }

    /// One sentence of at most 400 characters: which attributes admit this user, or what is lacking.
    default String explain(Set<String> attributes) {
        return Explanation.of(this, normalised(attributes));
    }

    /// The distinct attributes, in the order of their first use.
    default Set<String> attributes() {
        return ImmutableSet.copyOf(leaves());
    }

    /// Every use of an attribute, from left to right.
    default List<String> leaves() {
        List<String> leaves = new ArrayList<>();
        collect(this, leaves);
        return List.copyOf(leaves);
    }

    /// How deep the gates nest. A lone attribute has 0 levels.
    default int levels() {
        return switch (this) {
            case Attribute _ -> 0;
            case Threshold gate ->
                1 + gate.children().stream().mapToInt(Formula::levels).max().orElseThrow();
        };
    }

    private static Set<String> normalised(Set<String> attributes) {
        return attributes.stream().map(Formula::normalise).collect(toSet());
    }

    private static boolean holds(Formula formula, Set<String> held) {
        return switch (formula) {
            case Attribute(String name) -> held.contains(name);
            case Threshold(int needed, List<Formula> children) -> {
                int lacking = needed;
                for (int i = 0; lacking > 0 && lacking <= children.size() - i; i++) {
                    lacking -= holds(children.get(i), held) ? 1 : 0;
                }
                yield lacking == 0;
            }
        };
    }

    private static void collect(Formula formula, List<String> leaves) {
        switch (formula) {
            case Attribute(String name) -> leaves.add(name);
            case Threshold gate -> gate.children().forEach(child -> collect(child, leaves));
        }
    }
}
