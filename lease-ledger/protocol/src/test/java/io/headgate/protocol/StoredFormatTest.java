package io.headgate.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.AccountId;
import io.headgate.model.Share;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Move;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Policy;
import io.headgate.protocol.wire.LedgerWire;
import io.headgate.protocol.wire.ValuesWire;
import java.time.Duration;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What format 1 may hold must stay readable. If one of these fails, mend the model and not the test. */
class StoredFormatTest {
    @Test
    void anEntryWrittenInFormatOneStillMeansTheSame() {
        byte[] bytes = HexFormat.of()
                .parseHex("0807" + "1009" + "1a1c521a" + "0a0e0a03617069110500000000000000" + "1002"
                        + "1a06080310061804");

        assertThat(StoredFormat.ENTRY.decode(bytes))
                .isEqualTo(new Entry(7, 9, 0, List.of(new Move.Grant(new AccountId("api", 5), 2, new Share(3, 6, 4)))));
    }

    @Test
    void theSmallestPolicyOfFormatOneStillDecodes() {
        Policy policy = decode(ValuesWire.Policy.newBuilder()
                .setId("0")
                .setRateTokens(1)
                .setRatePeriodNanos(Duration.ofDays(366).toNanos())
                .setBurstTokens(1)
                .setLeaseDurationNanos(Duration.ofSeconds(1).toNanos()));

        assertThat(policy.scope()).isEmpty();
        assertThat(policy.maxWait()).isZero();
    }

    @Test
    void theLargestPolicyOfFormatOneStillDecodes() {
        ValuesWire.Policy.Builder wire = ValuesWire.Policy.newBuilder()
                .setId("a._:-".repeat(25) + "xyz")
                .addAllReplaces(Collections.nCopies(10_000, "other"))
                .setRateTokens(100_000)
                .setRatePeriodNanos(Duration.ofMillis(1).toNanos())
                .setBurstTokens(1_000_000_000_000L)
                .setLeaseDurationNanos(Duration.ofDays(7).toNanos())
                .setMaxWaitNanos(Duration.ofSeconds(60).toNanos())
                .setOwner("\n".repeat(256));
        for (int i = 0; i < 8; i++) {
            wire.addScope(i + "é".repeat(127)).addKey("\t".repeat(8_192));
        }
        for (int i = 0; i < 32; i++) {
            wire.addMatchBuilder().setAttribute("a" + i).addAllPatterns(Collections.nCopies(i == 0 ? 10_000 : 1, "**"));
        }

        Policy policy = decode(wire);

        assertThat(policy.key()).hasSize(8);
        assertThat(policy.match()).hasSize(32);
    }

    private static Policy decode(ValuesWire.Policy.Builder policy) {
        LedgerWire.Row.Builder row = LedgerWire.Row.newBuilder();
        row.getPolicyBuilder().getCurrentBuilder().setPolicy(policy);
        return ((Row.PolicyRow) StoredFormat.ROW.decode(row.build().toByteArray()))
                .current()
                .policy();
    }
}
