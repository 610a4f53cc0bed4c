package io.headgate.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.agent.Decision;
import io.headgate.agent.Limiter;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.model.view.LedgerView;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Embedded limiters with a real coordinator. No lease expires within a test, so only a return can free one. */
@Timeout(180)
final class LiveLimiterTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final String MOVES = "headgate_ledger_moves_total";
    private static final Policy POLICY =
            Policy.of("per-tenant", "tenant", new Rate(30, Duration.ofMinutes(1)), 30).toBuilder()
                    .leaseDuration(Duration.ofHours(1))
                    .maxWait(Policy.LONGEST_MAX_WAIT)
                    .build();

    private LiveCluster cluster;
    private Limiter limiter;

    @BeforeEach
    void start() throws Exception {
        cluster = new LiveCluster(POLICY);
        limiter = cluster.holders.get(0);
    }

    @AfterEach
    void stop() throws IOException {
        cluster.close();
    }

    @Test
    void aMillionKeysWithinTheirSlicesCostNoMoveButHeartbeatsAndNoMetricSeries() throws Exception {
        List<String> before = coordinatorSeries();
        int limiterSeries = cluster.meters.getMeters().size();
        long admitted = cluster.decisions(Reason.OK);

        Request request = new Request();
        for (int i = 0; i < Keys.COUNT; i++) {
            limiter.tryAcquire(request.tenant("tenant-" + i));
        }
        assertThat(cluster.decisions(Reason.OK) - admitted).isEqualTo(Keys.COUNT);

        // Two more rounds of heartbeats, so that anything asked for has had time to commit.
        double enough = renewals(coordinatorSeries()) + 2.0 * LiveCluster.REGIONS.size();
        await().atMost(PATIENCE).until(() -> renewals(coordinatorSeries()) >= enough);
        List<String> after = coordinatorSeries();
        assertThat(otherMoves(after)).isNotEmpty().isEqualTo(otherMoves(before));
        assertThat(cluster.accounts()).isZero();
        assertThat(after).hasSameSizeAs(before);
        assertThat(cluster.meters.getMeters()).hasSize(limiterSeries);
    }

    @Test
    void closeReturnsStandingLeasesAndThoseOfAccountsAtOnce() throws Exception {
        Decision largerThanASlice =
                limiter.tryAcquireAsync(new Request().tenant("acme").cost(15)).get();
        assertThat(largerThanASlice.allowed()).isTrue();
        assertThat(cluster.accounts()).isEqualTo(1);
        assertThat(leaseRegions()).contains("us");

        limiter.close();
        await().atMost(PATIENCE).until(() -> !leaseRegions().contains("us"));
    }

    private List<String> leaseRegions() {
        return cluster.admin.showLedger(null, List.of(), 10).accounts().stream()
                .flatMap(account -> account.leases().stream())
                .map(LedgerView.LeaseView::region)
                .toList();
    }

    private List<String> coordinatorSeries() throws IOException, InterruptedException {
        URI metrics = URI.create("http://" + cluster.coordinator.httpAddress() + "/metrics");
        return HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(metrics).build(), HttpResponse.BodyHandlers.ofLines())
                .body()
                .filter(line -> line.startsWith("headgate_"))
                .toList();
    }

    private static List<String> otherMoves(List<String> series) {
        return series.stream()
                .filter(line -> line.startsWith(MOVES) && !line.contains("\"renew\""))
                .toList();
    }

    private static double renewals(List<String> series) {
        return series.stream()
                .filter(line -> line.startsWith(MOVES) && line.contains("\"renew\""))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }
}
