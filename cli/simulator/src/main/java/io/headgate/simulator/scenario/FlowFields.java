package io.headgate.simulator.scenario;

import io.headgate.agent.Request;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.Rate;
import io.headgate.policyfile.Rates;
import io.headgate.policyfile.Value;
import io.headgate.simulator.traffic.Arrival;
import io.headgate.simulator.traffic.Costs;
import io.headgate.simulator.traffic.Regions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads one entry of a scenario's {@code traffic}. */
final class FlowFields {
    static final long MAX_CLUMP = 1_000_000;

    /** As many as 10.0.0.0/8 has room for. */
    static final long MAX_KEYS = 16_000_000;

    private static final Duration LEAST_REPEAT = Duration.ofSeconds(1);
    private static final Pattern NONE = Pattern.compile("0(\\h*/\\h*[A-Za-z]+)?");
    private static final List<String> FIELDS =
            List.of("region", "rate", "repeat", "arrivals", "clump", "cost", "attributes", "keys");

    private FlowFields() {}

    static Flow read(Value entry, Duration duration) {
        Fields fields = new Fields(entry, FIELDS, "a flow, like {region: us, rate: 100/s}");
        Optional<Duration> repeat = fields.optional("repeat")
                .map(value -> value.as(text -> Fields.duration(text, LEAST_REPEAT, Scenario.MAX_DURATION)));
        long[] costs = fields.optional("cost").map(FlowFields::costs).orElse(new long[] {1, 1});
        Map<String, String> attributes = new TreeMap<>();
        Map<String, Long> keys = new TreeMap<>();
        Map<String, String> sample = new HashMap<>();
        named(fields, "attributes", "{tenant: acme}")
                .forEach((name, value) -> attributes.put(checked(name, value.text(), value, sample), value.text()));
        named(fields, "keys", "{tenant: 1000}").forEach((name, value) -> {
            String first = FlowPlayer.keyValue(Attributes.canonical(name), 1);
            keys.put(checked(name, first, value, sample), value.as(text -> Fields.count(text, MAX_KEYS)));
        });
        return new Flow(
                fields.optional("region")
                        .map(value -> value.as(Regions::checked))
                        .orElse(null),
                steps(
                        fields.required("rate"),
                        repeat.filter(each -> each.compareTo(duration) < 0).orElse(duration)),
                repeat.map(Duration::toNanos).orElse(Long.MAX_VALUE),
                fields.optional("arrivals")
                        .map(value -> value.as(FlowFields::spacing))
                        .orElse(Flow.Spacing.POISSON),
                fields.optional("clump")
                        .map(value -> value.as(text -> Fields.count(text, MAX_CLUMP)))
                        .orElse(1L),
                costs[0],
                costs[1],
                attributes,
                keys);
    }

    private static List<Flow.Step> steps(Value rate, Duration cycle) {
        List<Flow.Step> steps = new ArrayList<>();
        if (rate.isMapping()) {
            rate.fields("rate.", "").forEach((from, value) -> {
                long nanos = value.as(unused -> Fields.duration(from, Duration.ZERO, cycle.minusMillis(1)))
                        .toNanos();
                if (!steps.isEmpty() && nanos <= steps.get(steps.size() - 1).fromNanos()) {
                    throw value.place().error("must be later than the time before it");
                }
                steps.add(new Flow.Step(nanos, value.as(FlowFields::perSecond)));
            });
        } else {
            steps.add(new Flow.Step(0, rate.as(FlowFields::perSecond)));
        }
        if (steps.stream().allMatch(step -> step.perSecond() == 0)) {
            throw rate.place().error("is never above zero");
        }
        return steps;
    }

    private static double perSecond(String text) {
        if (NONE.matcher(text.strip()).matches()) {
            return 0;
        }
        Rate rate = Rates.parse(text);
        return rate.tokens() * 1e9 / rate.period().toNanos();
    }

    private static Flow.Spacing spacing(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "poisson" -> Flow.Spacing.POISSON;
            case "steady" -> Flow.Spacing.STEADY;
            default -> throw new IllegalArgumentException("expected poisson or steady; for clumps, add 'clump: 5'");
        };
    }

    /** The least and the most. */
    private static long[] costs(Value cost) {
        if (!cost.isMapping()) {
            long each = cost.as(Costs::parse);
            return new long[] {each, each};
        }
        Fields range = new Fields(cost, List.of("min", "max"), "");
        long least = range.required("min").as(Costs::parse);
        long most = range.required("max").as(Costs::parse);
        if (most < least) {
            throw cost.place().error("max is below min");
        }
        return new long[] {least, most};
    }

    private static Map<String, Value> named(Fields fields, String field, String example) {
        return fields.optional(field)
                .map(value -> value.fields(field + ".", "names and values, like " + example))
                .orElse(Map.of());
    }

    /** Returns the usual spelling of the name, once a request that has it as well is known to be valid. */
    private static String checked(String given, String text, Value value, Map<String, String> sample) {
        String name = Attributes.canonical(given);
        if (text.isEmpty()) {
            throw value.place().error("has no value");
        }
        if (sample.put(name, text) != null) {
            throw value.place().error(name + " is given twice in this entry");
        }
        value.as(unused -> new Arrival(0, 0, null, 1, sample).fill(new Request()));
        return name;
    }
}
