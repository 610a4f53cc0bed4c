package io.headgate.model;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds the word that a misspelt one was meant to be. */
public final class Spelling {
    private static final int LETTERS_PER_SLIP = 3;

    private Spelling() {}

    /** The known word that is a slip or two away. */
    public static Optional<String> nearest(String given, Collection<String> known) {
        String plain = plain(given);
        return known.stream()
                .filter(word -> Math.abs(word.length() - plain.length()) <= word.length())
                .filter(word -> slips(plain, plain(word)) <= word.length() / LETTERS_PER_SLIP)
                .min(Comparator.comparingInt(word -> slips(plain, plain(word))));
    }

    /** The end of a message: the likely word, which may be one that {@code given} shortens, or else all of them. */
    public static String advice(String given, Collection<String> known) {
        String plain = plain(given);
        return nearest(given, known)
                .or(() -> known.stream()
                        .filter(word -> plain.length() >= LETTERS_PER_SLIP
                                && plain(word).contains(plain))
                        .findFirst())
                .map(word -> "did you mean " + word + "?")
                .orElse("expected " + (known.size() == 1 ? "" : "one of ") + String.join(", ", known));
    }

    /** The fewest letters added, dropped, changed or swapped with a neighbour that turn one word into the other. */
    private static int slips(String from, String to) {
        int[][] slips = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    slips[i][j] = i + j;
                    continue;
                }
                int changed = slips[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                slips[i][j] = Math.min(changed, 1 + Math.min(slips[i - 1][j], slips[i][j - 1]));
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    slips[i][j] = Math.min(slips[i][j], 1 + slips[i - 2][j - 2]);
                }
            }
        }
        return slips[from.length()][to.length()];
    }

    private static String plain(String word) {
        return word.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
    }
}
