package io.headgate.model.policy;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The consecutive windows of a fixed-window limit. Times are nanos since the Unix epoch. */
public sealed interface Window {
    Duration MIN_LENGTH = Duration.ofSeconds(1);
    Duration MAX_LENGTH = Duration.ofDays(366);

    /** When the window that holds this moment began. */
    long startNanos(long calendarNanos);

    /** When the next window begins. */
    long endNanos(long calendarNanos);

    /** For a calendar window, the average length. */
    Duration length();

    /** Windows of one length, counted from the Unix epoch. */
    record Every(Duration length) implements Window {
        public Every {
            checkLength("window", length);
        }

        @Override
        public long startNanos(long calendarNanos) {
            return calendarNanos - Math.floorMod(calendarNanos, length.toNanos());
        }

        @Override
        public long endNanos(long calendarNanos) {
            return startNanos(calendarNanos) + length.toNanos();
        }
    }

    /** Days, weeks from Monday, months or years, as they fall in a time zone. */
    record Calendar(ChronoUnit unit, ZoneId zone) implements Window {
        public Calendar {
            if (!Set.of(ChronoUnit.DAYS, ChronoUnit.WEEKS, ChronoUnit.MONTHS, ChronoUnit.YEARS)
                    .contains(unit)) {
                throw new InvalidPolicyException("window", "a calendar window is a day, a week, a month or a year");
            }
        }

        @Override
        public long startNanos(long calendarNanos) {
            return midnightNanos(firstDay(calendarNanos));
        }

        @Override
        public long endNanos(long calendarNanos) {
            return midnightNanos(firstDay(calendarNanos).plus(1, unit));
        }

        @Override
        public Duration length() {
            return unit.getDuration();
        }

        private LocalDate firstDay(long calendarNanos) {
            LocalDate day = LocalDate.ofInstant(Instant.EPOCH.plusNanos(calendarNanos), zone);
            // Where clocks go back over midnight, the date shows yesterday for an hour of the new day.
            day = midnightNanos(day.plusDays(1)) <= calendarNanos ? day.plusDays(1) : day;
            return switch (unit) {
                case WEEKS -> day.with(DayOfWeek.MONDAY);
                case MONTHS -> day.withDayOfMonth(1);
                case YEARS -> day.withDayOfYear(1);
                default -> day;
            };
        }

        private long midnightNanos(LocalDate day) {
            return TimeUnit.SECONDS.toNanos(day.atStartOfDay(zone).toEpochSecond());
        }
    }

    /** The range of every window and hold. */
    static void checkLength(String field, Duration length) {
        if (length.compareTo(MIN_LENGTH) < 0 || length.compareTo(MAX_LENGTH) > 0) {
            throw new InvalidPolicyException(field, "must be from 1s to 366d");
        }
    }
}
