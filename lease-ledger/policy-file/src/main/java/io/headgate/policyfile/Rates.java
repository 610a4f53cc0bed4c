package io.headgate.policyfile;

import io.headgate.model.policy.Rate;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rates as text: {@code 30000/minute}, {@code 500/s}, {@code 100 per minute}, {@code 10/30s}. */
public final class Rates {
    private static final Pattern FORM = Pattern.compile(
            "(" + Numbers.EXTENT + ")\\h*(?:requests?|reqs?|r|tokens?)?\\h*(?:/|(?<=\\h)per\\h)\\h*(.+)",
            Pattern.CASE_INSENSITIVE);

    private Rates() {}

    /** Throws IllegalArgumentException with a cause for the author. */
    public static Rate parse(String given) {
        String text = Numbers.shortText(given);
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a count and a period, like 500/s, 100 per minute or 10/30s");
        }
        BigDecimal count = Numbers.decimal(form.group(1)).stripTrailingZeros();
        String per = form.group(2);
        Duration period = Durations.parse(Character.isLetter(per.charAt(0)) ? "1" + per : per);
        // A fraction is kept exact as a whole count in a longer period: 2.5/s is 5/2s.
        BigInteger power = BigInteger.TEN.pow(Math.max(0, count.scale()));
        BigDecimal periods = new BigDecimal(power.divide(power.gcd(count.unscaledValue())));
        return new Rate(
                Numbers.saturated(count.multiply(periods)),
                Duration.ofMillis(Numbers.saturated(periods.multiply(BigDecimal.valueOf(period.toMillis())))));
    }

    public static String format(Rate rate) {
        return rate.tokens() + "/" + formatPeriod(rate.period());
    }

    /** What follows the slash of a rate. */
    public static String formatPeriod(Duration period) {
        String text = Durations.format(period);
        return switch (text) {
            case "1s" -> "s";
            case "1m" -> "minute";
            case "1h" -> "hour";
            case "1d" -> "day";
            default -> text;
        };
    }
}
