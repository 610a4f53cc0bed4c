package io.headgate.chaos.workload;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.headgate.chaos.history.Ask;
import io.headgate.policyfile.Durations;
import io.headgate.simulator.check.Admission;
import io.headgate.simulator.check.CeilingChecker;
import io.headgate.simulator.check.IdealBucket;
import io.headgate.simulator.check.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A policy that applies only to requests whose {@code plan} attribute is its id, so that many can share a cluster.
 *
 * @param scope {@code global}, {@code tenant}, {@code credential}, {@code user} or {@code ip}
 * @param fields further fields of the policy, as in a policy file
 */
public record Plan(String id, String scope, long perMinute, long burst, Map<String, Object> fields) {
    static final String ATTRIBUTE = "plan";

    private static final Duration MINUTE = Duration.ofMinutes(1);

    public Plan(String id, String scope, long perMinute, long burst) {
        this(id, scope, perMinute, burst, Map.of());
    }

    public static void writePolicyFile(List<Plan> plans, Path file) throws IOException {
        new ObjectMapper()
                .writerWithDefaultPrettyPrinter()
                .writeValue(
                        file.toFile(),
                        Map.of("policies", plans.stream().map(Plan::policy).toList()));
    }

    /** A limit of {@code burst} in each window, with no rate. */
    static Plan ofWindow(String id, String algorithm, long limit, Duration window) {
        return new Plan(id, "tenant", 0, limit, Map.of("algorithm", algorithm, "window", Durations.format(window)));
    }

    /** A policy of about that many bytes, for making the log grow. */
    public static Plan ofSize(int bytes) {
        int bytesPerRoute = 8_000;
        List<String> routes = IntStream.range(0, bytes / bytesPerRoute)
                .mapToObj(n -> "/" + n + "x".repeat(bytesPerRoute))
                .toList();
        return new Plan("large", "tenant", 1, 1).with("match", Map.of("route", routes));
    }

    public Plan with(String field, Object value) {
        Map<String, Object> more = new HashMap<>(fields);
        more.put(field, value);
        return new Plan(id, scope, perMinute, burst, more);
    }

    /** Narrows the policy to requests that also have this value. */
    public Plan matching(String attribute, String value) {
        return with("match", Map.of(ATTRIBUTE, id, attribute, value));
    }

    public Ask ask(String key, long cost) {
        String field = switch (scope) {
            case "ip" -> "ip";
            case "global" -> "route";
            default -> scope + "_id";
        };
        return new Ask(id, field, key, cost);
    }

    public double refillIn(Duration window) {
        return (double) perMinute * window.toNanos() / MINUTE.toNanos();
    }

    /** How long an empty bucket takes to fill. */
    public Duration timeToFill() {
        return MINUTE.multipliedBy(burst).dividedBy(perMinute);
    }

    public CeilingChecker checker() {
        return new CeilingChecker(perMinute, MINUTE, burst);
    }

    /** Judges one key's admissions, of which there must be one. A fixed window must last for all of them. */
    public Verdict check(List<Admission> admissions) {
        if (!"sliding_window".equals(fields.get("algorithm"))) {
            return checker().check(admissions);
        }
        long windowNanos = Durations.parse((String) fields.get("window")).toNanos();
        return admissions.stream()
                .map(first -> admissions.stream()
                        .filter(each -> each.earliestNanos() >= first.earliestNanos()
                                && each.latestNanos() < first.earliestNanos() + windowNanos)
                        .toList())
                .map(checker()::check)
                .max(Comparator.comparingDouble(Verdict::maxOvershoot))
                .orElseThrow();
    }

    public IdealBucket idealBucket() {
        return new IdealBucket(perMinute, MINUTE, burst);
    }

    /** The fields, as in a policy file. */
    public Map<String, Object> policy() {
        Map<String, Object> policy = new HashMap<>(Map.of("id", id, "scope", scope, "match", Map.of(ATTRIBUTE, id)));
        policy.putAll(
                fields.containsKey("window")
                        ? Map.of("limit", burst)
                        : Map.of("sustained_rate", perMinute + "/minute", "burst_capacity", burst));
        policy.putAll(fields);
        return policy;
    }
}
