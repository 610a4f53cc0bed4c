package io.headgate.model.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowTest {
    @ParameterizedTest
    @CsvSource({
        "WEEKS,  UTC,              2027-01-03T23:59:59Z, 2026-12-28T00:00:00Z, 2027-01-04T00:00:00Z",
        "MONTHS, Asia/Kathmandu,   2028-02-29T18:14:59Z, 2028-01-31T18:15:00Z, 2028-02-29T18:15:00Z",
        "YEARS,  America/New_York, 2027-01-01T04:00:00Z, 2026-01-01T05:00:00Z, 2027-01-01T05:00:00Z",
        // Midnight does not exist on the first of these days, and comes twice on the second.
        "DAYS,   America/Havana,   2024-03-10T12:00:00Z, 2024-03-10T05:00:00Z, 2024-03-11T04:00:00Z",
        "DAYS,   America/St_Johns, 2006-10-29T03:00:00Z, 2006-10-29T02:30:00Z, 2006-10-30T03:30:00Z"
    })
    void calendarWindowHoldsTheMoment(ChronoUnit unit, String zone, Instant moment, Instant start, Instant end) {
        Window window = new Window.Calendar(unit, ZoneId.of(zone));
        long nanos = Duration.between(Instant.EPOCH, moment).toNanos();

        assertThat(Instant.EPOCH.plusNanos(window.startNanos(nanos))).isEqualTo(start);
        assertThat(Instant.EPOCH.plusNanos(window.endNanos(nanos))).isEqualTo(end);
    }
}
