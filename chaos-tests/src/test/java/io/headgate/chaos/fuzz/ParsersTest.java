package io.headgate.chaos.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.agent.Request;
import io.headgate.core.Redactor;
import io.headgate.model.Address;
import io.headgate.model.Endpoint;
import io.headgate.model.KeyDigest;
import io.headgate.model.log.Author;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.policy.ValuePattern;
import io.headgate.policyfile.Durations;
import io.headgate.policyfile.Instants;
import io.headgate.policyfile.Numbers;
import io.headgate.policyfile.PolicyFile;
import io.headgate.policyfile.PolicyFileException;
import io.headgate.policyfile.PolicyWriter;
import io.headgate.policyfile.Rates;
import io.headgate.simulator.run.Fault;
import io.headgate.simulator.scenario.Scenario;
import io.headgate.simulator.trace.Trace;
import io.headgate.simulator.trace.TraceOptions;
import io.headgate.simulator.traffic.Arrival;
import io.headgate.simulator.traffic.InputException;
import io.headgate.simulator.traffic.Traffic;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a parser accepts must also be usable: it is written and read back, or played. */
class ParsersTest {
    private static final int ARRIVALS_PLAYED = 20;

    @Test
    void numbers() throws Exception {
        Fuzz.text(
                List.of("6000", "1,000,000", "1 000", "2.50e3", "+12"),
                text -> assertThat(Numbers.whole(text)).isNotNegative());
    }

    @Test
    void durations() throws Exception {
        Fuzz.text(List.of("500ms", "10 seconds", "1.5h", "1m30s", "2w"), text -> {
            Duration duration = Durations.parse(text);
            assertThat(Durations.parse(Durations.format(duration))).isEqualTo(duration);
        });
    }

    @Test
    void rates() throws Exception {
        Fuzz.text(List.of("30000/minute", "2.5/s", "100 requests per minute", "10/30s", "1e3 / 1h30m"), text -> {
            Rate rate = Rates.parse(text);
            assertThat(rate.microsPerDay()).isPositive();
            assertThat(Rates.parse(Rates.format(rate))).isEqualTo(rate);
        });
    }

    @Test
    void instants() throws Exception {
        Fuzz.text(
                List.of("2027-03-01T09:00:00Z", "2027-03-01 10:00:00.250+01:00"),
                text -> assertThat(Instants.parse(text)).isBefore(Instant.ofEpochMilli(Long.MAX_VALUE)));
    }

    @Test
    void addresses() throws Exception {
        Fuzz.text(List.of("203.0.113.9", "2001:db8::7:1", "::ffff:192.0.2.1", "1:2:3:4:5:6:7:8"), Address::parse);
    }

    @Test
    void endpoints() throws Exception {
        Fuzz.text(List.of("127.0.0.1:7470", "[::1]:7470,c2.example:80"), text -> {
            for (Endpoint endpoint : Endpoint.parseList(text)) {
                assertThat(Endpoint.parse(endpoint.toString())).isEqualTo(endpoint);
            }
        });
    }

    @Test
    void addressPatterns() throws Exception {
        Fuzz.text(List.of("203.0.113.9/24", "2001:db8::7:1/77", "192.0.2.1", "digest:0123456789abcdef"), text -> {
            if (ValuePattern.parse(Attributes.IP, text) instanceof ValuePattern.Cidr range) {
                Policy block = Policy.of("b", Attributes.IP, Action.BLOCK).toBuilder()
                        .match(Map.of(Attributes.IP, List.of(text)))
                        .build();
                String stored = new Redactor(new KeyDigest(1, 2))
                        .policy(block)
                        .match()
                        .get(Attributes.IP)
                        .get(0);
                assertThat(ValuePattern.parse(Attributes.IP, stored))
                        .isInstanceOfSatisfying(ValuePattern.Cidr.class, network -> {
                            assertThat(network.bits()).isEqualTo(range.bits());
                            assertThat(network.contains(range.base())).isTrue();
                        });
            }
        });
    }

    @Test
    void textPatterns() throws Exception {
        Fuzz.text(List.of("/v1/*", "*a*b*", "sk-live", "digest:0123456789abcdef"), text -> {
            if (ValuePattern.parse(Attributes.CREDENTIAL, text) instanceof ValuePattern.Glob glob) {
                assertThat(glob.matches(text.replace("*", "any"))).isTrue();
            }
        });
    }

    @Test
    void faults() throws Exception {
        Fuzz.text(List.of("partition:eu@60s+30s", "kill-leader@90s", "crash:eu@1m20s+500ms"), text -> {
            Fault fault = Fault.parse(text);
            assertThat(fault.at().plus(fault.length()).toNanos()).isPositive();
        });
    }

    @Test
    void reasons() throws Exception {
        Redactor redactor = new Redactor(new KeyDigest(1, 2));
        Policy stored = redactor.policy(Policy.of("b", Attributes.CREDENTIAL, Action.BLOCK).toBuilder()
                .key(List.of("sk-live-4f2a"))
                .build());
        Fuzz.text(List.of("from 203.0.113.9:443 and [2001:db8::7]", "key=sk-live-4f2a, at 10:05:03"), text -> {
            if (text.length() > Author.MAX_REASON_CHARS) {
                throw new IllegalArgumentException("the API refuses it first");
            }
            assertThat(redactor.reason(text + " sk-live-4f2a 192.0.2.77", Stream.of(stored)))
                    .doesNotContain(" sk-live-4f2a ")
                    .doesNotContain("192.0.2.77");
        });
    }

    @Test
    void policyFiles() throws Exception {
        List<String> samples = List.of("""
                policies:
                  - id: paid-api
                    scope: [tenant, route]
                    match: {plan: [paid, gold], route: /v1/*, ip: 203.0.113.0/24}
                    sustained_rate: 30000/minute
                    burst_capacity: 6000
                    lease_duration: 10s
                    max_wait: 500ms
                    on_disconnect: {emergency: {tokens: 100, for: 5m}}
                    owner: "team a"
                  - {id: acme, scope: user, key: u7, replaces: [paid-api], sustained_rate: 9/s, burst_capacity: 1}
                """, """
                {"policies": [{"id": "a", "version": 3, "scope": "ip", "sustained_rate": "2.5/s", "burst_capacity": 10,
                  "enforcement": "regional", "on_disconnect": {"local": {"rate": "10/s", "burst": 10, "for": "5m"}}}]}
                """, """
                policies:
                  - {id: b, scope: ip, match: {ip: "2001:db8::/32"}, action: block, rollout: {regions: [eu], percent: 2.5}}
                  - {id: s, scope: tenant, sustained_rate: 1/d, burst_capacity: 5, action: shadow,
                     effective_at: "2027-03-01T09:00:00Z"}
                """);
        Fuzz.bytes(samples, PolicyFileException.class, input -> {
            List<PolicyVersion> policies = policiesIn(input);
            policies.forEach(each -> each.policy().digested(new KeyDigest(1, 2)));
            assertThat(rereadOrRefusal(PolicyWriter.yaml(PolicyWriter.document(policies))))
                    .isEqualTo(policies);
        });
    }

    @Test
    void scenarioFiles() throws Exception {
        List<String> samples = List.of("""
                duration: 2m
                regions: [us, eu]
                agents_per_region: 2
                rtt: 80ms
                traffic:
                  - {region: us, rate: {0s: 400/s, 1m: 25/s}, attributes: {tenant: acme, ip: 192.0.2.1}}
                  - {rate: 200/s, keys: {user: 500}, cost: 3}
                faults: [kill-leader@30s, "partition:eu@40s+30s"]
                """);
        Fuzz.bytes(samples, PolicyFileException.class, input -> {
            Scenario scenario = Scenario.read("s.yaml", new ByteArrayInputStream(input));
            if (!scenario.regions().isEmpty()) {
                play(scenario.traffic(scenario.regions()));
            }
        });
    }

    @Test
    void accessLogs() throws Exception {
        fuzzTraces("""
                203.0.113.9 - al [17/May/2015:10:05:03 +0000] "GET /a?b=1 HTTP/1.1" 200 2326 "-" "curl \\"8\\""
                2001:db8::1 - - [17/May/2015:10:05:04 -0700] "-" 400 -
                """);
    }

    @Test
    void csvAndJsonLinesTraces() throws Exception {
        fuzzTraces(
                "time,region,tenant_id,cost\n0.5,us,acme,3\n17,eu,\"a,b\",1\n",
                "time;ip\n2024-05-17 10:05:03.25;192.0.2.1\n2024-05-17T10:05:04+02:00;::1\n",
                """
                {"time": 1715940303.5, "region": "us", "user_id": "u", "cost": 2, "attributes": {"plan": "paid"}}
                {"time": 1715940304, "route": "/v1/a"}
                """);
    }

    @Test
    void aParserThatCrashesIsCaught() {
        assertThatThrownBy(() -> Fuzz.text(List.of("6000"), Long::parseLong))
                .hasMessageContaining("NumberFormatException")
                .hasMessageContaining("seed ");
    }

    private static List<PolicyVersion> policiesIn(byte[] file) throws IOException {
        return PolicyFile.read("p.yaml", new ByteArrayInputStream(file)).policies();
    }

    /** A refusal of what was just written must not pass for a refusal of the input. */
    private static Object rereadOrRefusal(String written) throws IOException {
        try {
            return policiesIn(written.getBytes(UTF_8));
        } catch (PolicyFileException refusal) {
            return refusal;
        }
    }

    private static void fuzzTraces(String... samples) throws Exception {
        TraceOptions options = new TraceOptions(
                Set.of(Attributes.TENANT, Attributes.USER, Attributes.IP, Attributes.ROUTE, "plan", "user_agent"),
                Map.of(),
                TimeUnit.SECONDS);
        Fuzz.bytes(List.of(samples), InputException.class, input -> {
            try (Trace trace = Trace.read("trace", new ByteArrayInputStream(input), options)) {
                play(trace);
            }
        });
    }

    private static void play(Traffic traffic) {
        Iterator<Arrival> arrivals = traffic.arrivals(1);
        long lastNanos = 0;
        for (int i = 0; i < ARRIVALS_PLAYED && arrivals.hasNext(); i++) {
            Arrival arrival = arrivals.next();
            arrival.fill(new Request());
            assertThat(arrival.nanos()).isBetween(lastNanos, traffic.spanNanos());
            lastNanos = arrival.nanos();
        }
    }
}
