package io.headgate.policyfile;

import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Numbers as people write them. A spelling that means different things in different countries is refused. */
public final class Numbers {
    /** Finds the extent of a number in longer text; {@link #decimal} judges it. */
    static final String EXTENT = "[-+]?[0-9.](?:[0-9.,_']|\\h(?=[0-9])|[eE][-+]?(?=[0-9]))*+";

    private static final int MAX_CHARS = 64;
    private static final Pattern AMBIGUOUS = Pattern.compile("[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}");
    private static final Pattern GROUPED = Pattern.compile("[-+]?[1-9][0-9]{0,2}([.,_'\\h])[0-9]{3}(?:\\1[0-9]{3})*");
    private static final Pattern PLAIN = Pattern.compile("[-+]?(?:[0-9]+|[0-9]*\\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?");

    private Numbers() {}

    static BigDecimal decimal(String given) {
        String text = shortText(given);
        if (AMBIGUOUS.matcher(text).matches()) {
            throw new IllegalArgumentException("'" + text + "' could be a fraction or thousands; write "
                    + text.replaceAll("[.,]", "") + " or "
                    + new BigDecimal(text.replace(',', '.'))
                            .stripTrailingZeros()
                            .toPlainString()
                    + (text.endsWith("0") ? "" : "0"));
        }
        String digits = GROUPED.matcher(text).matches() ? text.replaceAll("[^-0-9]", "") : text;
        if (!PLAIN.matcher(digits).matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a number; write digits only, like 6000");
        }
        BigDecimal number = new BigDecimal(digits);
        if (number.signum() < 0) {
            throw new IllegalArgumentException("'" + text + "' is negative");
        }
        return number;
    }

    public static long whole(String text) {
        BigDecimal number = decimal(text);
        if (!isWhole(number)) {
            throw new IllegalArgumentException("'" + text + "' is not a whole number");
        }
        return saturated(number);
    }

    static boolean isWhole(BigDecimal number) {
        return number.stripTrailingZeros().scale() <= 0;
    }

    /** A number too large for a long is left for the field's own range check, whose message gives the range. */
    static long saturated(BigDecimal whole) {
        return whole.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValueExact();
    }

    /** The text without the space around it, short enough to match and to quote in a message. */
    static String shortText(String given) {
        if (given.length() > MAX_CHARS) {
            throw new IllegalArgumentException("may have at most " + MAX_CHARS + " characters");
        }
        return given.replaceAll("^[\\h\\v]+|[\\h\\v]+$", "");
    }
}
