package io.headgate.policyfile;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Finds the word that a misspelt one was meant to be. */
final class Spelling {
    private static final int LETTERS_PER_SLIP = 3;

    private Spelling() {}

    /** The known word that is a slip or two away. */
    static Optional<String> nearest(String given, Collection<String> known) {
        String plain = plain(given);
        return known.stream()
                .filter(word -> Math.abs(word.length() - plain.length()) <= word.length())
                .filter(word -> slips(plain, word) <= word.length() / LETTERS_PER_SLIP)
                .min(Comparator.comparingInt(word -> slips(plain, word)));
    }

    /** The end of a message: the likely word, which may be one that {@code given} shortens, or else all of them. */
    static String advice(String given, Collection<String> known) {
        String plain = plain(given);
        return nearest(given, known)
                .or(() -> known.stream()
                        .filter(word -> plain.length() >= LETTERS_PER_SLIP
                                && plain(word).contains(plain))
                        .findFirst())
                .map(word -> "did you mean " + word + "?")
                .orElse("expected " + (known.size() == 1 ? "" : "one of ") + String.join(", ", known));
    }

    private static int slips(String plain, String word) {
        return new DamerauLevenshteinDistance().apply(plain, plain(word));
    }

    private static String plain(String word) {
        return word.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
    }
}
