package io.headgate.simulator.traffic;

import io.headgate.model.Units;
import io.headgate.policyfile.Numbers;

/** The cost of a request, as text. */
public final class Costs {
    private static final int SURELY_IN_RANGE_DIGITS = 12;

    private Costs() {}

    /** Throws IllegalArgumentException with a cause for the author. */
    public static long parse(String text) {
        boolean plain = !text.isEmpty() && text.length() <= SURELY_IN_RANGE_DIGITS;
        for (int i = 0; plain && i < text.length(); i++) {
            plain = text.charAt(i) >= '0' && text.charAt(i) <= '9';
        }
        long cost = plain ? Long.parseLong(text) : Numbers.whole(text);
        if (cost > Units.MAX_BURST_TOKENS) {
            throw new IllegalArgumentException("must be at most " + Units.MAX_BURST_TOKENS);
        }
        return cost;
    }
}
