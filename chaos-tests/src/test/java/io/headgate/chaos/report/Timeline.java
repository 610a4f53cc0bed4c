package io.headgate.chaos.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.html.HtmlEscapers;
import io.headgate.chaos.check.Finding;
import io.headgate.chaos.check.Recovery;
import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.Episode;
import io.headgate.chaos.history.Evidence;
import io.headgate.chaos.history.Observation;
import io.headgate.chaos.workload.Plans;
import io.headgate.simulator.check.Admission;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run as one HTML page: the findings, then the faults above what each region and coordinator answered. */
public final class Timeline {
    private static final long SECOND = 1_000_000_000;
    private static final int SECONDS_PER_STRIP = 120;
    private static final int PIXELS_PER_SECOND = 9;
    private static final int LEFT = 110;
    private static final int WIDTH = LEFT + SECONDS_PER_STRIP * PIXELS_PER_SECOND;
    private static final int PIXELS_PER_LETTER = 6;

    private static final String GOOD = "#3fb58f";
    private static final String LIMITED = "#d5dbe1";
    private static final String NO_LEASE = "#f0a830";
    private static final String SILENT = "#c0392b";
    private static final String FAULT = "#8c7ae6";
    private static final String RECOVERING = "#4c9be8";

    private static final String STYLE = """
            body { font: 14px system-ui, sans-serif; margin: 24px; color: #1c2630; background: #fff; max-width: 1200px }
            td, th { text-align: left; padding: 2px 14px 2px 0; vertical-align: top; overflow-wrap: anywhere }
            th, td:first-child { white-space: nowrap }
            .HOLDS { color: #187a5a } .VIOLATED, .UNKNOWN { color: #c0392b }
            svg { display: block; margin: 14px 0; font-size: 11px } i { padding: 0 7px; margin: 0 5px 0 14px }
            """;

    private final StringBuilder page = new StringBuilder();
    private final Evidence evidence;
    private final long originNanos;
    private final Map<Episode, Long> recoveredNanos = new HashMap<>();
    private long stripNanos;
    private int top;

    private Timeline(Evidence evidence) {
        this.evidence = evidence;
        originNanos = evidence.episodes().get(0).startNanos();
        for (Episode episode : evidence.episodes()) {
            Recovery.recoveredNanos(evidence, episode).ifPresent(nanos -> recoveredNanos.put(episode, nanos));
        }
    }

    public static String of(String title, Evidence evidence, Map<String, Finding> findings) {
        return new Timeline(evidence).write(title, findings);
    }

    private String write(String title, Map<String, Finding> findings) {
        add("<!doctype html><html lang=en><meta charset=utf-8><title>%s</title><style>%s</style>", title, STYLE);
        add("<h1>%s</h1><table>", title);
        findings.forEach((checker, finding) ->
                add("<tr><th>%s<th class=%s>%<s<td>%s", checker, finding.status(), finding.detail()));
        add("</table><p>Each bar is the requests sent in one second.");
        List.of(
                        Map.entry(FAULT, "fault"),
                        Map.entry(RECOVERING, "recovering"),
                        Map.entry(GOOD, "admitted or done"),
                        Map.entry(LIMITED, "over the limit"),
                        Map.entry(NO_LEASE, "no lease or no leader"),
                        Map.entry(SILENT, "no answer"))
                .forEach(key -> add("<i style=\"background:%s\"></i>%s", key.getKey(), key.getValue()));
        long endNanos = evidence.observations().stream()
                .mapToLong(Observation::sentNanos)
                .max()
                .orElse(originNanos);
        for (stripNanos = originNanos; stripNanos <= endNanos; stripNanos += SECONDS_PER_STRIP * SECOND) {
            strip();
        }
        add("<table><tr><th>episode<th>from<th>healed<th>recovered in<th>faults");
        int number = 0;
        for (Episode episode : evidence.episodes()) {
            Long recovered = recoveredNanos.get(episode);
            add(
                    "<tr><td>%d<td>%s<td>%s<td>%s<td>%s",
                    number++,
                    seconds(episode.startNanos() - originNanos),
                    seconds(episode.healedNanos() - originNanos),
                    recovered == null ? "never" : seconds(recovered - episode.healedNanos()),
                    episode.faults());
        }
        return page.append("</table></html>\n").toString();
    }

    private void strip() {
        int start = page.length();
        top = 0;
        faults();
        busyKey();
        for (String region : Cluster.REGIONS) {
            lane(
                    region,
                    30,
                    evidence.history().in(region).calls(),
                    Call::sentNanos,
                    call -> colour(call.status(), call.reason()));
        }
        evidence.observations().stream()
                .collect(Collectors.groupingBy(Observation::coordinator, TreeMap::new, Collectors.toList()))
                .forEach((id, seen) -> lane(id, 10, seen, Observation::sentNanos, Timeline::colour));
        leaders();
        for (int second = 0; second < SECONDS_PER_STRIP; second += 10) {
            double x = x(stripNanos + second * SECOND);
            add("<path stroke=\"#0002\" d=\"M%.1f 0V%d\"/>", x, top + 14);
            text(x + 3, top + 12, (stripNanos - originNanos) / SECOND + second + " s");
        }
        page.insert(start, "<svg viewBox=\"0 0 " + WIDTH + " " + (top + 16) + "\">")
                .append("</svg>\n");
    }

    private void faults() {
        text(0, 13, "episode");
        int number = 0;
        for (Episode episode : evidence.episodes()) {
            long recovered = recoveredNanos.getOrDefault(episode, episode.healedNanos());
            if (recovered >= stripNanos && x(episode.startNanos()) < WIDTH) {
                add("<g><title>%s</title>", episode.faults());
                box(x(episode.startNanos()), x(episode.healedNanos()), 0, 18, FAULT + "88");
                box(x(episode.healedNanos()), x(recovered), 0, 18, RECOVERING + "66");
                String name = number + " " + episode.faults();
                int letters = (int) (x(recovered + 2 * SECOND) - x(episode.startNanos())) / PIXELS_PER_LETTER;
                text(
                        x(episode.startNanos()) + 2,
                        13,
                        name.length() <= letters ? name : name.substring(0, Math.max(2, letters - 1)) + "…");
                add("</g>");
            }
            number++;
        }
        top = 22;
    }

    /** The saturated key's admissions in all regions, under a line at its rate. */
    private void busyKey() {
        int height = 40;
        double pixelsPerToken = height / (Plans.SATURATED.refillIn(Duration.ofSeconds(1)) + Plans.SATURATED.burst());
        text(0, top + height - 4, "a busy key, and R");
        bySecond(evidence.history().under(Plans.SATURATED.id()).admissions(), Admission::latestNanos)
                .forEach((second, admitted) -> bar(second, top + height, admitted.size() * pixelsPerToken, GOOD));
        double rate = top + height - pixelsPerToken * Plans.SATURATED.refillIn(Duration.ofSeconds(1));
        add("<path stroke=\"#1c2630\" stroke-dasharray=\"3 3\" d=\"M%d %.1fH%d\"/>", LEFT, rate, WIDTH);
        top += height + 4;
    }

    private <T> void lane(String name, int height, List<T> items, ToLongFunction<T> time, Function<T, String> colour) {
        text(0, top + height / 2 + 4, name);
        bySecond(items, time).forEach((second, sent) -> {
            double bottom = top + height;
            List<String> colours = sent.stream().map(colour).toList();
            for (String each : List.of(GOOD, LIMITED, NO_LEASE, SILENT)) {
                double part = (double) height * Collections.frequency(colours, each) / sent.size();
                bar(second, bottom, part, each);
                bottom -= part;
            }
        });
        top += height + 4;
    }

    private void leaders() {
        text(0, top + 10, "leader/epoch");
        String last = "";
        double freeFrom = 0;
        for (List<Observation> seen : bySecond(evidence.succeeded(Observation.Kind.CLUSTER), Observation::receivedNanos)
                .values()) {
            JsonNode status = seen.get(0).body();
            String leader = status.path("leader").asText() + "/" + status.path("epoch");
            double x = x(seen.get(0).receivedNanos());
            if (!leader.equals(last) && x >= freeFrom) {
                text(x, top + 10, leader);
                last = leader;
                freeFrom = x + PIXELS_PER_LETTER * (leader.length() + 1);
            }
        }
        top += 14;
    }

    private <T> Map<Long, List<T>> bySecond(List<T> items, ToLongFunction<T> time) {
        return items.stream()
                .collect(Collectors.groupingBy(
                        item -> Math.floorDiv(time.applyAsLong(item) - stripNanos, SECOND),
                        TreeMap::new,
                        Collectors.toList()))
                .subMap(0L, (long) SECONDS_PER_STRIP);
    }

    private static String colour(Observation observation) {
        return observation.succeeded() ? GOOD : observation.status() == Call.NO_ANSWER ? SILENT : NO_LEASE;
    }

    private static String colour(int status, String reason) {
        return switch (status) {
            case 200 -> GOOD;
            case Call.NO_ANSWER -> SILENT;
            default -> reason.equals("rate_exceeded") ? LIMITED : NO_LEASE;
        };
    }

    private void bar(long second, double bottom, double height, String colour) {
        double left = x(stripNanos + second * SECOND);
        box(left, left + PIXELS_PER_SECOND - 1, bottom - height, height, colour);
    }

    private void box(double left, double right, double y, double height, String colour) {
        if (height > 0) {
            add(
                    "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>",
                    left, y, right - left, height, colour);
        }
    }

    private void text(double x, int y, String text) {
        add("<text x=\"%.1f\" y=\"%d\">%s</text>", x, y, text);
    }

    private double x(long nanos) {
        return Math.min(WIDTH, LEFT + (double) Math.max(0, nanos - stripNanos) / SECOND * PIXELS_PER_SECOND);
    }

    private static String seconds(long nanos) {
        return String.format(Locale.ROOT, "%.1f s", nanos / 1e9);
    }

    private void add(String template, Object... values) {
        Object[] escaped = Stream.of(values)
                .map(value -> value instanceof Number
                        ? value
                        : HtmlEscapers.htmlEscaper().escape(value.toString()))
                .toArray();
        page.append(String.format(Locale.ROOT, template, escaped));
    }
}
