package io.headgate.model.policy;

import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** The windows of Envoy's rate limit service. Each is aligned to the Unix epoch, so none follows the calendar. */
public enum DescriptorUnit {
    SECOND(Duration.ofSeconds(1)),
    MINUTE(Duration.ofMinutes(1)),
    HOUR(Duration.ofHours(1)),
    DAY(Duration.ofDays(1)),
    WEEK(Duration.ofDays(7)),
    MONTH(Duration.ofDays(30)),
    YEAR(Duration.ofDays(365));

    private final Duration length;

    DescriptorUnit(Duration length) {
        this.length = length;
    }

    public static Optional<DescriptorUnit> ofLength(Duration length) {
        return Stream.of(values()).filter(unit -> unit.length.equals(length)).findFirst();
    }

    public Duration length() {
        return length;
    }
}
