package io.headgate.cli;

import static io.headgate.cli.EnvoyCluster.descriptor;
import static io.headgate.cli.EnvoyCluster.eventually;
import static io.headgate.cli.EnvoyCluster.overriding;
import static io.headgate.cli.EnvoyCluster.request;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.util.JsonFormat;
import io.envoyproxy.envoy.extensions.common.ratelimit.v3.RateLimitDescriptor;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitRequest;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.Code;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.DescriptorStatus;
import io.headgate.agent.Request;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Imported configs as Envoy meets them. Each test has its own domain, and windows of a year, so that none ends meanwhile. */
class EnvoyServiceTest {
    @TempDir
    static Path folder;

    private static EnvoyCluster cluster;

    private String domain;

    @BeforeAll
    static void start() {
        cluster = new EnvoyCluster(folder.resolve("data"));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void anExactValueComesFirstThenWildcardsInFileOrderThenTheKeyAlone() {
        String any = "- {key: path, LIMIT(1)}\n";
        String broad = "- {key: path, value: /a*, LIMIT(2)}\n";
        String narrow = "- {key: path, value: /a/*/c, LIMIT(3)}\n";
        String exact = "- {key: path, value: /a/x/c, LIMIT(4)}\n";
        load("order", any + broad + narrow + exact);
        assertThat(limitsOf("path=/z", "path=/a/b/c", "path=/a/x/c", "path=/a/*/c", "path="))
                .containsExactly(1, 2, 4, 3, 1);

        load("order", exact + narrow + broad + any);
        assertThat(limitsOf("path=/z", "path=/a/b/c", "path=/a/x/c", "path=/a/b"))
                .containsExactly(1, 3, 4, 2);
    }

    @Test
    void thereIsNoBacktrackingAndOnlyTheLastNodeCounts() {
        load("descent", """
                - {key: a, value: x, LIMIT(1), descriptors: [{key: c, LIMIT(2)}]}
                - {key: a, value: y*, descriptors: [{key: c, LIMIT(3)}]}
                - {key: a, LIMIT(4), descriptors: [{key: b, LIMIT(5)}]}
                - {key: a_b, value: c, LIMIT(6)}
                - {key: n, value: 010, LIMIT(7)}
                """);

        assertThat(limitsOf("a=x;b=1", "a=y1;b=1", "a=y1", "a=x;c=1;d=1", "n=8", "n=10"))
                .containsOnly(-1);
        assertThat(limitsOf("a=z;b=1", "a=x;c=1", "a=y1;c=1", "a=x", "a=b_c", "a_b=c", "n=010"))
                .containsExactly(5, 2, 3, 1, 4, 6, 7);
    }

    @Test
    void aLimitIsReplacedOnlyByAnotherDescriptorOfTheSameCall() {
        load("replaces", """
                - {key: user, rate_limit: {name: basic, unit: year, requests_per_unit: 1}}
                - {key: plan, value: paid, rate_limit: {unit: year, requests_per_unit: 5, replaces: [{name: basic}]}}
                - {key: plan, value: staff, rate_limit: {unlimited: true, replaces: [{name: basic}, {name: closed}]}}
                - {key: door, rate_limit: {name: closed, unit: year, requests_per_unit: 0}}
                - {key: p, rate_limit: {name: p, unit: year, requests_per_unit: 1, replaces: [{name: q}]}}
                - {key: q, rate_limit: {name: q, unit: year, requests_per_unit: 1, replaces: [{name: p}]}}
                """);

        assertThat(ask("user=ann", "plan=paid")).isEqualTo("OK: OK, OK 4/5");
        assertThat(ask("plan=staff", "user=ann", "door=1")).isEqualTo("OK: OK unlimited, OK, OK");
        assertThat(ask("p=1", "q=1")).isEqualTo("OK: OK, OK");
        assertThat(call(descriptor("user=ann")).getStatuses(0).getCurrentLimit().getName())
                .isEqualTo("basic");
        assertThat(ask("user=ann")).isEqualTo("OVER_LIMIT: OVER_LIMIT 0/1");
        assertThat(ask("door=1", "plan=paid")).isEqualTo("OVER_LIMIT: OVER_LIMIT 0/0, OK 4/5");
    }

    @Test
    void quotasRefuseOnlyWhenAllOfThemAreOver() {
        load("quota", """
                - {key: small, quota_mode: true, LIMIT(1)}
                - {key: large, quota_mode: true, LIMIT(2)}
                - {key: none, quota_mode: true, LIMIT(0)}
                - {key: trial, quota_mode: true, shadow_mode: true, LIMIT(0)}
                - {key: hard, LIMIT(1)}
                """);

        assertThat(ask("small=a", "large=a", "none=a")).isEqualTo("OK: OK 0/1, OK 1/2, OVER_LIMIT 0/0");
        assertThat(ask("small=a", "large=a")).isEqualTo("OK: OVER_LIMIT 0/1, OK 0/2");
        assertThat(ask("small=a", "large=a", "hard=a")).isEqualTo("OVER_LIMIT: OVER_LIMIT 0/1, OVER_LIMIT 0/2, OK 1/1");
        assertThat(ask("none=a", "hard=a")).isEqualTo("OVER_LIMIT: OVER_LIMIT 0/0, OK 1/1");
        assertThat(ask("small=a", "trial=a", "hard=a")).isEqualTo("OK: OVER_LIMIT 0/1, OK 0/0, OK 0/1");
        assertThat(ask("large=b", "hard=a")).startsWith("OVER_LIMIT: OK").endsWith("OVER_LIMIT 0/1");
        assertThat(ask("large=b")).isEqualTo("OK: OK 1/2");
    }

    @Test
    void everyUnitIsAlignedToTheUnixEpoch() {
        Map<String, Long> days = Map.of("DAY", 1L, "WEEK", 7L, "MONTH", 30L, "YEAR", 365L);
        load(
                "units",
                days.keySet().stream()
                        .map(unit ->
                                "- {key: %s, rate_limit: {unit: %s, requests_per_unit: 2}}\n".formatted(unit, unit))
                        .collect(Collectors.joining()));

        days.forEach((unit, count) -> {
            long length = count * 86_400;
            long before = System.currentTimeMillis() / 1_000;
            DescriptorStatus status = call(descriptor(unit + "=k")).getStatuses(0);
            long after = System.currentTimeMillis() / 1_000;

            assertThat(status.getCurrentLimit().getUnit().name()).isEqualTo(unit);
            assertThat(status.getLimitRemaining()).isOne();
            assertThat(status.getDurationUntilReset().getNanos()).isZero();
            assertThat(Math.floorMod(before + status.getDurationUntilReset().getSeconds() + 1, length))
                    .isBetween(0L, after - before + 3);
        });
    }

    @Test
    void aRefusedCallIsChargedToNothingUnlessAskedFor() {
        String tree = "- {key: tight, LIMIT(1)}\n- {key: loose, LIMIT(9)}\n";
        for (boolean regardless : List.of(false, true)) {
            load("refused-" + regardless, tree, "--charge-refused=" + regardless);
            assertThat(ask("tight=a", "loose=a")).isEqualTo("OK: OK 0/1, OK 8/9");

            RateLimitResponse refused = call(descriptor("tight=a"), descriptor("loose=a"));

            assertThat(words(refused)).isEqualTo("OVER_LIMIT: OVER_LIMIT 0/1, OK " + (regardless ? 7 : 8) + "/9");
            assertThat(refused.getResponseHeadersToAdd(0).getKey()).isEqualTo("retry-after");
            assertThat(ask("loose=a")).isEqualTo("OK: OK " + (regardless ? 6 : 7) + "/9");
        }
    }

    @Test
    void aCostThatIsKnownOnlyAfterwardsClosesTheLimit() {
        load("stream-done", "- {key: model, LIMIT(100)}", "--charge-refused");

        assertThat(call(descriptor("model=m", 0)).getOverallCode()).isEqualTo(Code.OK);
        assertThat(words(call(descriptor("model=m", 60)))).isEqualTo("OK: OK 40/100");
        assertThat(call(descriptor("model=m", 0)).getOverallCode()).isEqualTo(Code.OK);
        assertThat(call(descriptor("model=m", 60)).getOverallCode()).isEqualTo(Code.OVER_LIMIT);
        assertThat(call(descriptor("model=m", 0)).getOverallCode()).isEqualTo(Code.OVER_LIMIT);

        assertThat(words(call(descriptor("model=exact", 100)))).isEqualTo("OK: OK 0/100");
        assertThat(call(descriptor("model=exact", 0)).getOverallCode()).isEqualTo(Code.OVER_LIMIT);
    }

    @Test
    void eachDescriptorHasItsOwnCostWhichMayBeACheckOrARefund() {
        load("costs", "- {key: k, LIMIT(10)}");
        RateLimitRequest three = request(domain, descriptor("k=a"), descriptor("k=b", 5)).toBuilder()
                .setHitsAddend(3)
                .build();

        assertThat(words(cluster.front.ask(three))).isEqualTo("OK: OK 7/10, OK 5/10");
        assertThat(words(call(descriptor("k=a", 0)))).isEqualTo("OK: OK 7/10");
        assertThat(words(call(descriptor("k=a", 4), descriptor("k=a", 4)))).startsWith("OVER_LIMIT");
        assertThat(words(call(descriptor("k=a", 4), descriptor("k=a", 3)))).isEqualTo("OK: OK 0/10, OK 0/10");
        assertThat(words(call(descriptor("k=b", -1)))).isEqualTo("OVER_LIMIT: OVER_LIMIT 0/10");

        assertThat(words(call(refund("k=a", 4)))).isEqualTo("OK: OK 4/10");
        assertThat(words(call(descriptor("k=a", 4)))).isEqualTo("OK: OK 0/10");
        assertThat(ask("k=a")).startsWith("OVER_LIMIT");
        call(refund("k=b", 1_000));
        assertThat(words(call(descriptor("k=b", 10)))).isEqualTo("OK: OK 0/10");
        assertThat(ask("k=b")).startsWith("OVER_LIMIT");
    }

    @Test
    void aShadowIsCountedButRefusesNothingAndIsNotInherited() {
        load("shadow", "- {key: a, shadow_mode: true, LIMIT(2), descriptors: [{key: b, LIMIT(1)}]}");

        assertThat(ask("a=1")).isEqualTo("OK: OK 1/2");
        eventually().untilAsserted(() -> assertThat(ask("a=1")).isEqualTo("OK: OK 0/2"));
        assertThat(ask("a=1", "a=1;b=1")).isEqualTo("OK: OK 0/2, OK 0/1");
        assertThat(ask("a=1", "a=1;b=1")).isEqualTo("OVER_LIMIT: OK 0/2, OVER_LIMIT 0/1");
    }

    @Test
    void aDescriptorsOwnLimitBeatsTheTreeOfAKnownDomain() {
        load("override", "- {key: k, LIMIT(1)}");

        assertThat(Stream.generate(() -> words(call(overriding(descriptor("k=a"), "3/year"))))
                        .limit(4))
                .containsExactly("OK: OK 2/3", "OK: OK 1/3", "OK: OK 0/3", "OVER_LIMIT: OVER_LIMIT 0/3");
        assertThat(words(call(overriding(descriptor("k=b", 999_999), "999999/year"))))
                .isEqualTo("OK: OK 0/999999");
        assertThat(words(call(overriding(descriptor("k=b"), "999999/year")))).startsWith("OVER_LIMIT");
        assertThat(words(call(overriding(descriptor("other=a"), "0/day")))).isEqualTo("OVER_LIMIT: OVER_LIMIT 0/0");
        assertThat(words(cluster.front.ask("unknown", overriding(descriptor("k=a"), "0/day"))))
                .isEqualTo("OK: OK");
    }

    @Test
    void anEditedConfigKeepsTheUsageAndARemovedNodeIsPruned() {
        load("edits", "- {key: k, LIMIT(3)}\n- {key: k, value: vip}");
        assertThat(words(call(descriptor("k=a", 3), descriptor("k=vip")))).isEqualTo("OK: OK 0/3, OK");

        assertThat(load("edits", "- {key: k, LIMIT(10)}").err()).contains("deleted envoy.edits.k.");
        assertThat(words(call(descriptor("k=a", 7), descriptor("k=vip")))).isEqualTo("OK: OK 0/10, OK 9/10");
        assertThat(ask("k=a")).startsWith("OVER_LIMIT");

        load("edits", "- {key: k, rate_limit: {unit: month, requests_per_unit: 10}}");
        assertThat(call(descriptor("k=c"))
                        .getStatuses(0)
                        .getCurrentLimit()
                        .getUnit()
                        .name())
                .isEqualTo("MONTH");
        assertThat(ask("k=a")).startsWith("OVER_LIMIT");

        load("edits", "- {key: k, rate_limit: {unlimited: true}}");
        assertThat(ask("k=a")).isEqualTo("OK: OK unlimited");
        load("edits", "- {key: k, LIMIT(0)}");
        assertThat(ask("k=b")).isEqualTo("OVER_LIMIT: OVER_LIMIT 0/0");
        load("edits", "- {key: k, LIMIT(10)}");
        assertThat(ask("k=b")).isEqualTo("OK: OK 9/10");
    }

    @Test
    void descriptorsAreAttributesToEveryOtherPolicy() {
        load("native", "- {key: tenant_id, LIMIT(9)}");
        cluster.apply("""
                - {id: paid, scope: tenant, match: {plan: paid, envoy_domain: native}, sustained_rate: 1/day, burst_capacity: 2, max_wait: 30s}
                - {id: range, scope: ip, match: {ip: 198.51.100.0/24}, action: block}
                - {id: second-value, scope: global, match: {generic_key: closed}, action: block}
                - {id: monitor, scope: credential, key: probe, action: exempt}
                """);

        assertThat(ask("tenant_id=acme", "plan=paid", "tenant_id=acme;plan=paid"))
                .isEqualTo("OK: OK 8/9, OK, OK 1/1");
        assertThat(ask("tenant_id=acme", "plan=paid")).isEqualTo("OK: OK 0/1, OK");
        assertThat(ask("tenant_id=acme", "plan=paid")).isEqualTo("OVER_LIMIT: OVER_LIMIT 0/1, OK");
        assertThat(ask("tenant_id=acme", "plan=paid", "credential=probe")).isEqualTo("OK: OK, OK, OK");
        assertThat(ask("tenant_id=acme", "remote_address=198.51.100.7")).isEqualTo("OVER_LIMIT: OK, OVER_LIMIT");
        assertThat(ask("generic_key=open", "generic_key=closed")).isEqualTo("OVER_LIMIT: OK, OVER_LIMIT");
        assertThat(ask("tenant_id=acme", "ip=nonsense", "plan=" + "x".repeat(60_000)))
                .isEqualTo("OK: OK 6/9, OK, OK");
    }

    @Test
    void oneValuesExemptionOrOverrideFreesNoOtherValue() {
        load("values", "- {key: k, LIMIT(1)}");
        cluster.apply("""
                - {id: usual, scope: tenant, match: {envoy_domain: values}, sustained_rate: 1/day, burst_capacity: 1, max_wait: 30s}
                - {id: vip, scope: tenant, key: vip, replaces: [usual], action: exempt}
                - {id: staff, scope: user, key: staff, action: exempt}
                """);

        assertThat(ask("tenant=vip", "tenant=b")).startsWith("OK:");
        assertThat(ask("tenant=vip", "tenant=b")).startsWith("OVER_LIMIT");
        assertThat(ask("tenant=vip")).startsWith("OK:");
        assertThat(ask("k=a")).startsWith("OK:");
        assertThat(ask("k=a", "user=staff")).startsWith("OK:");
        assertThat(ask("k=a", "user=ann", "user=staff")).startsWith("OVER_LIMIT");
    }

    @Test
    void aRefundGivesNothingToAPolicyForAttributes() {
        load("refunds", "- {key: user, LIMIT(1000)}");
        cluster.apply("""
                - {id: calls, scope: user, match: {envoy_domain: refunds}, sustained_rate: 1/day, burst_capacity: 1, max_wait: 30s}
                """);
        assertThat(ask("user=ann")).startsWith("OK:");

        call(refund("user=ann", 800));

        assertThat(ask("user=ann")).startsWith("OVER_LIMIT");
        assertThat(words(call(refund("user=ann", 1), descriptor("user=ann")))).startsWith("OVER_LIMIT");
    }

    @Test
    void agentsTogetherAdmitNoMoreThanTheLimitWhateverTheOrderOfDescriptors() {
        load("ceiling", "- {key: k, LIMIT(40)}");
        try (EnvoyCluster.Front other = cluster.startAgent("eu")) {
            ExecutorService threads = Executors.newFixedThreadPool(4);
            List<CompletableFuture<Boolean>> calls = IntStream.range(0, 120)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> (i % 2 == 0 ? cluster.front : other)
                                            .ask(
                                                    domain,
                                                    descriptor(i % 3 == 0 ? "k=a" : "k=b"),
                                                    descriptor(i % 3 == 0 ? "k=b" : "k=a"))
                                            .getOverallCode()
                                    == Code.OK,
                            threads))
                    .toList();
            threads.shutdown();

            assertThat(calls.stream().filter(CompletableFuture::join).count()).isBetween(30L, 40L);
        }
    }

    @Test
    void manyKeysOfOnePolicyInOneCallAreEachChargedOnce() {
        for (String limit : List.of(
                "sustained_rate: 1/day, burst_capacity: 2", "algorithm: fixed_window, limit: 2, window: 365d")) {
            domain = "many-" + limit.length();
            // With no leases the keys share tables, which grow in the middle of the first call.
            cluster.apply("{id: %s, descriptor: {domain: %s, entries: [{key: k}]}, enforcement: agent, %s}"
                    .formatted(domain, domain, limit));
            RateLimitDescriptor.Builder[] keys = IntStream.range(0, Request.MAX_DESCRIPTORS)
                    .mapToObj(i -> descriptor("k=" + i))
                    .toArray(RateLimitDescriptor.Builder[]::new);

            for (String each : List.of("OK 1", "OK 0", "OVER_LIMIT 0")) {
                assertThat(call(keys).getStatusesList())
                        .hasSize(keys.length)
                        .map(status -> status.getCode() + " " + status.getLimitRemaining())
                        .containsOnly(each);
            }
        }
    }

    @Test
    void noValueOfADescriptorIsStoredOrShown() throws Exception {
        load(
                "secrets",
                "- {key: x-api-key, value: sk_live_exact, LIMIT(2)}\n- {key: remote_address, LIMIT(1)}\n- {key: who, shadow_mode: true, LIMIT(1)}");
        for (int i = 0; i < 3; i++) {
            call(
                    descriptor("x-api-key=sk_live_exact"),
                    descriptor("remote_address=203.0.113.77"),
                    descriptor("who=sk_live_who"),
                    overriding(descriptor("o=sk_live_own"), "5/day"));
        }
        assertThat(ask("x-api-key=sk_live_exact")).isEqualTo("OK: OK 0/2");

        StringBuilder seen = new StringBuilder(http("/metrics", null).body());
        for (String command : List.of("policy list", "ledger show", "audit")) {
            seen.append(cluster.command("", (command + " -o json").split(" ")).out());
        }
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(path -> path.getFileName().toString().startsWith("log_"))
                    .toList()) {
                seen.append(Files.readString(file, StandardCharsets.ISO_8859_1));
            }
        }
        assertThat(Stream.of("envoy.secrets.x-api-key", "headgate_grpc_calls", "sk_live", "203.0.113.77")
                        .filter(text -> seen.indexOf(text) >= 0))
                .containsExactly("envoy.secrets.x-api-key", "headgate_grpc_calls");
    }

    @Test
    void jsonHasTheSameMessages() throws Exception {
        load("json", "- {key: k, LIMIT(2)}");
        String body = JsonFormat.printer().print(request(domain, descriptor("k=a", 2), descriptor("other=")));

        for (int status : List.of(200, 429)) {
            HttpResponse<String> response = http("/json", body);
            RateLimitResponse.Builder parsed = RateLimitResponse.newBuilder();
            JsonFormat.parser().merge(response.body(), parsed);

            assertThat(response.statusCode()).isEqualTo(status);
            assertThat(words(parsed.build()))
                    .isEqualTo(status == 200 ? "OK: OK 0/2, OK" : "OVER_LIMIT: OVER_LIMIT 0/2, OK");
            assertThat(response.body())
                    .isEqualTo(JsonFormat.printer()
                            .omittingInsignificantWhitespace()
                            .print(parsed));
        }
        assertThat(http(
                                "/json",
                                "{\"domain\":\"json\",\"descriptors\":[{\"entries\":[{\"key\":\"k\",\"value\":\"a\"}],\"is_negative_hits\":true}]}")
                        .body())
                .contains("\"limitRemaining\":1");
        for (String bad : List.of(
                "",
                "{}",
                "[]",
                "[".repeat(50_000),
                "{\"domain\":\"json\"}",
                "{\"hitsAddend\":\"s3cret\"}",
                body.replace("descriptors", "descriptor"),
                body + "x")) {
            HttpResponse<String> response = http("/json", bad);
            assertThat(response.statusCode()).as(bad).isEqualTo(400);
            assertThat(response.body()).doesNotContain("s3cret");
        }
        assertThat(http("/healthcheck", null).body()).isEqualTo("OK");
    }

    /** The published stubs are older than this field. */
    private static RateLimitDescriptor.Builder refund(String entries, long hits) {
        return descriptor(entries, hits)
                .setUnknownFields(UnknownFieldSet.newBuilder()
                        .addField(
                                4,
                                UnknownFieldSet.Field.newBuilder().addVarint(1).build())
                        .build());
    }

    private static HttpResponse<String> http(String path, String body) throws Exception {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(cluster.front.agent().httpUrl() + path));
        return HttpClient.newHttpClient()
                .send(
                        (body == null ? request : request.POST(HttpRequest.BodyPublishers.ofString(body))).build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    private Run load(String name, String descriptors, String... options) {
        domain = name;
        String tree = descriptors.replaceAll("LIMIT\\((\\d+)\\)", "rate_limit: {unit: year, requests_per_unit: $1}");
        return cluster.load("domain: " + name + "\ndescriptors:\n" + tree, options);
    }

    /** Spends nothing. It gives -1 for no limit. */
    private Stream<Integer> limitsOf(String... descriptors) {
        return Stream.of(descriptors)
                .map(each -> call(descriptor(each, 0)).getStatuses(0))
                .map(status ->
                        status.hasCurrentLimit() ? status.getCurrentLimit().getRequestsPerUnit() : -1);
    }

    private RateLimitResponse call(RateLimitDescriptor.Builder... descriptors) {
        return cluster.front.ask(domain, descriptors);
    }

    private String ask(String... descriptors) {
        return words(
                call(Stream.of(descriptors).map(EnvoyCluster::descriptor).toArray(RateLimitDescriptor.Builder[]::new)));
    }

    /** Each status with what remains of its limit. */
    private static String words(RateLimitResponse response) {
        return response.getStatusesList().stream()
                .map(status -> status.getCode()
                        + (status.hasCurrentLimit()
                                ? " " + status.getLimitRemaining() + "/"
                                        + status.getCurrentLimit().getRequestsPerUnit()
                                : status.getLimitRemaining() == -1 ? " unlimited" : ""))
                .collect(Collectors.joining(", ", response.getOverallCode() + ": ", ""));
    }
}
