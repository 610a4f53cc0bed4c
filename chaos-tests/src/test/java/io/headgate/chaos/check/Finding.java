package io.headgate.chaos.check;

import io.headgate.simulator.check.Verdict;
import java.util.Locale;

/** What a checker makes of a run. Too little evidence is {@code UNKNOWN}, which does not pass. */
public record Finding(Verdict.Status status, String detail) {
    static Finding holds(String format, Object... values) {
        return new Finding(Verdict.Status.HOLDS, String.format(Locale.ROOT, format, values));
    }

    static Finding violated(String format, Object... values) {
        return new Finding(Verdict.Status.VIOLATED, String.format(Locale.ROOT, format, values));
    }

    static Finding unknown(String missing) {
        return new Finding(Verdict.Status.UNKNOWN, missing);
    }
}
