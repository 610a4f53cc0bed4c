package io.headgate.simulator.traffic;

import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A source of requests that can be played any number of times. */
public interface Traffic {
    /** Where traffic with no dates starts: 10,080 days after the Unix epoch, at which any usual window begins. */
    long UNDATED_ORIGIN_NANOS = Duration.ofDays(10_080).toNanos();

    /** In order of time, and the same for the same seed. A new iterator ends the use of the last one. */
    Iterator<Arrival> arrivals(long seed);

    /** No request arrives later than this. */
    long spanNanos();

    /** The calendar time of time zero, since the Unix epoch. Fixed windows go by it. */
    default long originNanos() {
        return UNDATED_ORIGIN_NANOS;
    }

    /** The regions that its requests name. */
    List<String> regions();

    /** The attributes that its requests carry. */
    Set<String> attributes();

    /** Traffic from a list that is in order of time. */
    static Traffic of(List<Arrival> arrivals) {
        return new Traffic() {
            @Override
            public Iterator<Arrival> arrivals(long seed) {
                return arrivals.iterator();
            }

            @Override
            public long spanNanos() {
                return arrivals.stream().mapToLong(Arrival::nanos).max().orElse(0);
            }

            @Override
            public List<String> regions() {
                return arrivals.stream()
                        .flatMap(arrival -> Stream.ofNullable(arrival.region()))
                        .distinct()
                        .toList();
            }

            @Override
            public Set<String> attributes() {
                return arrivals.stream()
                        .flatMap(arrival -> arrival.attributes().keySet().stream())
                        .collect(Collectors.toSet());
            }
        };
    }
}
