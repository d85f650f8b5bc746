package strew.store;

/// Counts with their nouns, for messages.
public final class Plurals {
    private Plurals() {}

    public static String count(long number, String noun) {
        return "%,d %s%s".formatted(number, noun, number == 1 ? "" : "s");
    }
}
