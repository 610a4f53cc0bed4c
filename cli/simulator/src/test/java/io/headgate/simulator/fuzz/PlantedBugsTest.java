package io.headgate.simulator.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shows that the seeds can fail. Each bug is planted in a copy of one production source file, compiled for this test. */
class PlantedBugsTest {
    private static final String AGENT = "../../region-agent/limiter/src/main/java/io/headgate/agent/";
    private static final String CORE = "../../lease-ledger/core/src/main/java/io/headgate/core/";
    private static final int SEEDS = 10_000;

    private enum Bug {
        REFILL_ON_RENEWAL(AGENT + "Holdings.java", "validity.renewed(renewed.sentAtNanos());", """
                validity.renewed(renewed.sentAtNanos());
                for (Allowance each : allowances.values()) {
                    long burst = each.standing.bucket.burst();
                    each.standing.bucket.cut(new io.headgate.model.Share(0, burst, 0), clock.getAsLong());
                    each.standing.bucket.add(new io.headgate.model.Share(0, burst, burst), clock.getAsLong());
                }"""),
        REUSE_BEFORE_A_CONFIRMED_RETURN(CORE + "Planner.java", "any = true;", """
                any = true;
                Account account = tables.account(watch.id);
                Lease lease = account == null ? null : account.leaseOf(recall.getKey());
                if (lease != null) {
                    Share asked = new Share(lease.rate(), lease.burst(), 0).beyond(recall.getValue());
                    LeaseReturn assumed = new LeaseReturn(watch.id, lease.id(), 0, lease.returned().plus(asked, 0));
                    returned(tables.holder(recall.getKey()), assumed, now);
                }"""),
        VALIDITY_COUNTED_FROM_RECEIPT(
                AGENT + "Holdings.java",
                "validity.renewed(renewed.sentAtNanos());",
                "validity.renewed(clock.getAsLong());"),
        TOKENS_ON_A_STANDING_RETURN(
                AGENT + "Bucket.java",
                "tokens(table.emptiest(fullAt(credit)), credit)",
                "tokens(fullAt(credit), credit)"),
        EVICTED_KEY_COMES_BACK_FULL(
                AGENT + "KeyTable.java", "words[index] == 0 ? floor :", "words[index] == 0 ? templateFullAt :"),
        EXPIRY_IGNORES_AN_EARLIER_LEASE_DURATION(CORE + "Book.java", "row.expiryFloorNanos()", "0"),

        RESERVE_GRANTED_ARMED(
                AGENT + "Fallback.java",
                "bucket.add(share, nowNanos)",
                "bucket.add(Share.ofTokens(share.burst()), nowNanos)"),
        RESERVE_REARMED_BY_A_FORK(AGENT + "Reserve.java", "table.fullAt(index, ", "Math.min(Long.MAX_VALUE, "),
        WHOLE_REFUND_AFTER_THE_BUCKET_HAS_FILLED(
                Trial.Kind.SETTLED_TOKEN_BUCKET, AGENT + "Purse.java", "Math.min(micros, lack)", "micros"),

        CRASH_GIVES_QUOTA_BACK(Trial.Kind.LONG_QUOTA, CORE + "Account.java", "pool.forfeit(lease.burst(), now);", ""),
        SPENT_BURST_RETURNED_FULL(
                Trial.Kind.SLIDING_WINDOW, CORE + "QuotaPool.java", "forfeit(cut.emptyBurst(), now);", ""),
        RELEASE_FREES_ANOTHER_HOLD(
                Trial.Kind.CONCURRENCY, AGENT + "DebitLog.java", "timeAt(low) - spentAtNanos >= slotNanos", "false");

        final Trial.Kind kind;
        final String file;
        final String right;
        final String wrong;

        Bug(String file, String right, String wrong) {
            this(Trial.Kind.TOKEN_BUCKET, file, right, wrong);
        }

        Bug(Trial.Kind kind, String file, String right, String wrong) {
            this.kind = kind;
            this.file = file;
            this.right = right;
            this.wrong = wrong;
        }
    }

    @ParameterizedTest
    @EnumSource
    void seedsFindAnOvershoot(Bug bug, @TempDir Path folder) throws Exception {
        String source = Files.readString(Path.of(bug.file));
        assertThat(source).as("the code to break").containsOnlyOnce(bug.right);
        Path planted = Files.writeString(
                folder.resolve(Path.of(bug.file).getFileName()), source.replace(bug.right, bug.wrong));
        String classPath = System.getProperty("java.class.path");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                classPath,
                                "-d",
                                folder.toString(),
                                planted.toString()))
                .isZero();

        List<URL> urls = new ArrayList<>(List.of(folder.toUri().toURL()));
        for (String entry : Splitter.on(File.pathSeparatorChar).split(classPath)) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader copy = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Object overshoot = copy.loadClass(Trial.class.getName())
                    .getMethod("firstOvershoot", String.class, int.class)
                    .invoke(null, bug.kind.name(), SEEDS);
            System.out.println(bug + ": " + overshoot);
            assertThat(overshoot).isNotNull();
        }
    }
}
