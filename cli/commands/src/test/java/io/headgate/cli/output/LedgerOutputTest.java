package io.headgate.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import io.headgate.coordinator.json.Json;
import io.headgate.coordinator.json.LedgerJson;
import io.headgate.model.AccountId;
import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.LedgerView.AccountView;
import io.headgate.model.view.LedgerView.LeaseView;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LedgerOutputTest {

    @Test
    void leasesThatFillALimitNeverAddUpToMoreInDoublesOrInDecimals() throws IOException {
        Random random = new Random(1);
        for (int i = 0; i < 2_000; i++) {
            long size = 1 + random.nextLong(1L << (4 + random.nextInt(56)));
            Limit limit = new Limit(size, Math.min(size, Units.MAX_BURST_MICROS));
            List<LeaseView> leases = new ArrayList<>();
            long left = limit.burst();
            while (left > 0 && leases.size() < 6) {
                long part = leases.size() == 5 ? left : 1 + random.nextLong(left);
                leases.add(lease(part, part));
                left -= part;
            }
            String json = Json.compact(LedgerJson.of(view(limit, leases)));
            Map<?, ?> account = (Map<?, ?>) ((List<?>) JSON.std
                            .with(JSON.Feature.USE_BIG_DECIMAL_FOR_FLOATS)
                            .mapFrom(json)
                            .get("accounts"))
                    .get(0);

            for (String field : List.of("rate_per_second", "burst")) {
                BigDecimal whole = number(account.get("limit"), field);
                List<BigDecimal> parts = ((List<?>) account.get("leases"))
                        .stream().map(lease -> number(lease, field)).toList();
                assertThat(parts.stream().reduce(BigDecimal.ZERO, BigDecimal::add))
                        .as(json)
                        .isLessThanOrEqualTo(whole);
                assertThat(parts.stream().map(BigDecimal::doubleValue).reduce(0.0, (a, b) -> a + b))
                        .as(json)
                        .isBetween(whole.doubleValue() * (1 - 1e-14), whole.doubleValue());
            }
        }
    }

    @Test
    void aTableIsInThePolicysPeriodAndEscapesLabels() {
        Policy policy = Policy.of("api", "tenant", new Rate(10, Duration.ofSeconds(7)), 10);
        Limit limit = policy.limit();
        LedgerView view = view(limit, List.of(lease(limit.rate() / 3, 3_500_000)));

        assertThat(LedgerTables.of(view, List.of(new PolicyVersion(policy, 2)))).isEqualTo("""
                api version 2, key a\\u001b[2J\\u000a\\u202e
                LEASE   REGION  HOLDER  EPOCH  RATE     BURST  EXPIRES
                7       eu      3       4      3.33/7s  3.5    in 9.5s
                leased  -       -       -      3.33/7s  3.5    -
                pool    -       -       -      0/7s     0      -
                limit   -       -       -      10/7s    10     -
                The pool holds 0 tokens.
                """);
    }

    @Test
    void aDeletedPolicyWithLeasesLeftIsShownAsDraining() {
        LedgerView view = view(Limit.ZERO, List.of(lease(1, 1)));

        assertThat(LedgerTables.of(view, List.of())).contains("api (deleted)", "The leases are above the limit");
        assertThat(Json.compact(LedgerJson.of(view))).contains("\"limit\":{\"rate_per_second\":0,\"burst\":0}");
    }

    @Test
    void aLongCellIsCut() {
        Table table = new Table("KEY");
        table.row("x".repeat(Table.MAX_CELL_CHARS + 1));

        assertThat(table).hasToString("KEY\n" + "x".repeat(Table.MAX_CELL_CHARS) + "...\n");
    }

    private static BigDecimal number(Object object, String field) {
        return new BigDecimal(((Map<?, ?>) object).get(field).toString());
    }

    private static LeaseView lease(long rate, long burst) {
        return new LeaseView(7, 3, "eu", 4, rate, burst, 0, 10_000_000_000L);
    }

    private static LedgerView view(Limit limit, List<LeaseView> leases) {
        AccountView account =
                new AccountView(new AccountId("api", 5), "a\033[2J\n\u202e", 2, limit, Share.NONE, leases, null);
        return new LedgerView(4, 500_000_000, List.of(account), 1);
    }
}
