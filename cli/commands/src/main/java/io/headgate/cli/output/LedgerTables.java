package io.headgate.cli.output;

import io.headgate.coordinator.json.Amounts;
import io.headgate.model.KeyDigest;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.LedgerView.AccountView;
import io.headgate.model.view.LedgerView.LeaseView;
import io.headgate.policyfile.Rates;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The ledger for people: a table for each account, with rates in its policy's own period. */
public final class LedgerTables {
    private LedgerTables() {}

    public static String of(LedgerView view, List<PolicyVersion> policies) {
        if (view.accounts().isEmpty()) {
            return "The ledger has no accounts.";
        }
        Map<String, Policy> byId =
                policies.stream().map(PolicyVersion::policy).collect(Collectors.toMap(Policy::id, policy -> policy));
        return view.accounts().stream()
                .map(account -> table(account, byId.get(account.id().policyId()), view.ledgerNanos()))
                .collect(Collectors.joining("\n"));
    }

    private static String table(AccountView account, @Nullable Policy policy, long nowNanos) {
        Duration period = account.usage() != null
                ? null
                : policy == null
                        ? Duration.ofSeconds(1)
                        : policy.sustainedRate().period();
        LedgerView.Usage usage = account.usage();
        Table table = new Table("LEASE", "REGION", "HOLDER", "EPOCH", "RATE", "BURST", "EXPIRES");
        for (LeaseView lease : account.leases()) {
            Amounts share = Amounts.of(lease.rate(), lease.burst());
            long leftNanos = lease.expiresAtNanos() - nowNanos;
            table.row(
                    lease.id(),
                    lease.region(),
                    lease.holderId(),
                    lease.epoch(),
                    rate(share, period),
                    number(share.burstTokens()),
                    leftNanos > 0 ? "in " + Text.span(leftNanos) : "expired");
        }
        Amounts leased = Amounts.leasedOf(account);
        Amounts limit = Amounts.limitOf(account);
        sum(table, "leased", leased, period);
        sum(table, "pool", Amounts.poolOf(account), period);
        sum(table, "limit", limit, period);
        return heading(account, policy) + "\n" + table
                + "The pool holds " + number(Amounts.tokens(account.pool().tokens())) + " tokens."
                + (usage == null ? "" : " " + usage(usage, account))
                + (leased.exceeds(limit)
                        ? " The leases are above the limit, as after a lowering that a holder has not confirmed."
                        : "")
                + "\n";
    }

    private static String usage(LedgerView.Usage usage, AccountView account) {
        return "Used: " + number(Amounts.tokens(usage.usedMicros())) + " of "
                + number(Amounts.tokens(account.limit().burst()))
                + (usage.windowEndsAtMillis() == 0
                        ? ""
                        : " in the window that ends at " + Instant.ofEpochMilli(usage.windowEndsAtMillis()))
                + "."
                + (usage.unreportedMicros() == 0
                        ? ""
                        : " Agents have not reported on " + number(Amounts.tokens(usage.unreportedMicros()))
                                + " more that they hold.");
    }

    private static String heading(AccountView account, @Nullable Policy policy) {
        String name = account.id().policyId() + (policy == null ? " (deleted)" : " version " + account.policyVersion());
        name += account.id().region().isEmpty() ? "" : " in " + account.id().region();
        if (account.id().isReserve()) {
            return name + ", emergency reserve for each key";
        }
        if (account.id().isTemplate()) {
            return name
                    + (policy != null && policy.hasOneKey()
                            ? ", template"
                            : ", template for each key that has no account");
        }
        return name + ", key "
                + (account.label().isEmpty() ? KeyDigest.format(account.id().key()) : Text.printable(account.label()));
    }

    private static void sum(Table table, String name, Amounts amounts, @Nullable Duration period) {
        table.row(name, null, null, null, rate(amounts, period), number(amounts.burstTokens()), null);
    }

    /** A quota has no period, and no rate. */
    private static @Nullable String rate(Amounts amounts, @Nullable Duration period) {
        return period == null ? null : number(amounts.tokensPer(period)) + "/" + Rates.formatPeriod(period);
    }

    /** Rounded down, after a first step that undoes the ledger's own rounding of a rate such as 10/7s. */
    private static String number(BigDecimal tokens) {
        return tokens.setScale(3, RoundingMode.HALF_UP)
                .setScale(2, RoundingMode.DOWN)
                .stripTrailingZeros()
                .toPlainString();
    }
}
