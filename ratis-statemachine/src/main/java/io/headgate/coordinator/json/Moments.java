package io.headgate.coordinator.json;

import io.headgate.policyfile.Durations;
import io.headgate.policyfile.Instants;

/** The bounds of an audit query, as operators write them. */
public final class Moments {
    private Moments() {}

    /** Reads a time, or how long ago, such as {@code 1h}. Throws IllegalArgumentException with the cause. */
    public static long millisOf(String text) {
        return text.matches("[0-9][0-9a-zA-Z. ]*")
                ? Math.max(1, System.currentTimeMillis() - Durations.parse(text).toMillis())
                : Math.max(1, Instants.parse(text).toEpochMilli());
    }
}
