package io.headgate.chaos.trace;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Recorded requests, in order of time. */
public record Trace(List<Arrival> arrivals) {
    private static final DateTimeFormatter LOG_TIME = DateTimeFormatter.ofPattern("dd/MMM/yyyy:HH:mm:ss Z", Locale.US);

    /** One request of a trace. */
    public record Arrival(Instant time, String key, long cost) {}

    public Trace {
        arrivals = arrivals.stream().sorted(Comparator.comparing(Arrival::time)).toList();
    }

    /** Reads an Azure LLM inference trace as requests for one key, each costing its context tokens. */
    public static Trace ofLlmRequests(Path file) throws IOException {
        try (MappingIterator<Map<String, String>> rows = new CsvMapper()
                .readerForMapOf(String.class)
                .with(CsvSchema.emptySchema().withHeader())
                .readValues(file.toFile())) {
            return new Trace(rows.readAll().stream()
                    .map(row -> new Arrival(
                            LocalDateTime.parse(row.get("TIMESTAMP").replace(' ', 'T'))
                                    .toInstant(ZoneOffset.UTC),
                            "/llm",
                            Long.parseLong(row.get("ContextTokens"))))
                    .toList());
        }
    }

    /** Reads an Apache access log as requests of cost 1, keyed by client address. */
    public static Trace ofAccessLog(Path file) throws IOException {
        return new Trace(Files.readAllLines(file).stream()
                .map(line -> new Arrival(
                        LOG_TIME.parse(line.substring(line.indexOf('[') + 1, line.indexOf(']')), Instant::from),
                        line.substring(0, line.indexOf(' ')),
                        1))
                .toList());
    }

    /** The same requests, with each longer gap cut to {@code longestGap}, and then {@code scale} times as fast. */
    public Trace compressed(Duration longestGap, int scale) {
        List<Arrival> compressed = new ArrayList<>();
        Instant previous = arrivals.get(0).time();
        Duration elapsed = Duration.ZERO;
        for (Arrival arrival : arrivals) {
            Duration gap = Duration.between(previous, arrival.time());
            elapsed = elapsed.plus(gap.compareTo(longestGap) > 0 ? longestGap : gap);
            previous = arrival.time();
            compressed.add(new Arrival(Instant.EPOCH.plus(elapsed.dividedBy(scale)), arrival.key(), arrival.cost()));
        }
        return new Trace(compressed);
    }
}
