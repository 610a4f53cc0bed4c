package io.headgate.policyfile;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;

/** Moments as text, in RFC 3339. */
public final class Instants {
    private static final int FIRST_YEAR = 1970;
    private static final int LAST_YEAR = 9999;

    private Instants() {}

    /** Throws IllegalArgumentException with a cause for the author. */
    public static Instant parse(String given) {
        String text = Numbers.shortText(given);
        try {
            OffsetDateTime time = OffsetDateTime.parse(text.replaceFirst(" ", "T"));
            if (time.getYear() < FIRST_YEAR || time.getYear() > LAST_YEAR) {
                throw new IllegalArgumentException("the year must be from " + FIRST_YEAR + " to " + LAST_YEAR);
            }
            return time.toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "'" + text
                            + "' is not a date, a time and a zone, like 2027-03-01T09:00:00Z or 2027-03-01T10:00:00+01:00",
                    e);
        }
    }
}
