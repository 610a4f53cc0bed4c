package io.headgate.coordinator.json;

import io.headgate.model.AccountId;
import io.headgate.model.KeyDigest;
import io.headgate.model.Units;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.LedgerView.AccountView;
import io.headgate.model.view.LedgerView.LeaseView;
import io.headgate.model.view.Verification;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The ledger for scripts, in tokens and tokens a second. */
public final class LedgerJson {
    private static final Duration SECOND = Duration.ofSeconds(1);

    /** Enough digits to read back as the same double, in whichever direction the last is rounded. */
    private static final int DIGITS = 18;

    private LedgerJson() {}

    public static Map<String, Object> of(LedgerView view) {
        return Json.object()
                .with("epoch", view.epoch())
                .with("total_accounts", view.totalAccounts())
                .with("truncated", view.accounts().size() < view.totalAccounts())
                .with(
                        "accounts",
                        view.accounts().stream()
                                .map(account -> account(account, view.ledgerNanos()))
                                .toList())
                .fields();
    }

    public static Map<String, Object> of(Verification result) {
        return Json.object()
                .with("ok", result.violations().isEmpty())
                .with("policies", result.policies())
                .with("accounts", result.accounts())
                .with("leases", result.leases())
                .with("draining", result.draining())
                .with("violations", result.violations())
                .fields();
    }

    private static Map<String, Object> account(AccountView account, long nowNanos) {
        Amounts limit = Amounts.limitOf(account);
        AccountId id = account.id();
        LedgerView.Usage usage = account.usage();
        return Json.object()
                .with("policy_id", id.policyId())
                .with("policy_version", account.policyVersion())
                .with("template", id.isTemplate())
                .with("reserve", id.isReserve())
                .with("region", id.region().isEmpty() ? null : id.region())
                .with("key", id.isKey() ? account.label() : null)
                .with("key_digest", id.isKey() ? KeyDigest.format(id.key()) : null)
                .with(
                        "limit",
                        Json.object()
                                .with("rate_per_second", rounded(limit.tokensPer(SECOND), RoundingMode.UP))
                                .with("burst", rounded(limit.burstTokens(), RoundingMode.UP))
                                .fields())
                .with(
                        "leased",
                        withShare(Json.object(), Amounts.leasedOf(account), limit)
                                .fields())
                .with(
                        "pool",
                        withShare(Json.object(), Amounts.poolOf(account), limit)
                                .with(
                                        "tokens",
                                        part(Amounts.tokens(account.pool().tokens()), limit.burstTokens()))
                                .fields())
                .with(
                        "leases",
                        account.leases().stream()
                                .map(lease -> lease(lease, limit, nowNanos))
                                .toList())
                .with("usage", usage == null ? null : usage(usage))
                .fields();
    }

    private static Map<String, Object> usage(LedgerView.Usage usage) {
        long endsAtMillis = usage.windowEndsAtMillis();
        return Json.object()
                .with("used", usage.usedMicros() / Units.MICROS_PER_TOKEN)
                .with("unreported", usage.unreportedMicros() / Units.MICROS_PER_TOKEN)
                .with(
                        "window_ends_at",
                        endsAtMillis == 0
                                ? null
                                : Instant.ofEpochMilli(endsAtMillis).toString())
                .fields();
    }

    private static Map<String, Object> lease(LeaseView lease, Amounts limit, long nowNanos) {
        Json json = Json.object()
                .with("id", lease.id())
                .with("holder_id", lease.holderId())
                .with("region", lease.region())
                .with("epoch", lease.epoch());
        return withShare(json, Amounts.of(lease.rate(), lease.burst()), limit)
                .with("granted_ms_ago", TimeUnit.NANOSECONDS.toMillis(nowNanos - lease.grantedAtNanos()))
                .with("expires_in_ms", TimeUnit.NANOSECONDS.toMillis(lease.expiresAtNanos() - nowNanos))
                .fields();
    }

    private static Json withShare(Json json, Amounts share, Amounts limit) {
        return json.with("rate_per_second", part(share.tokensPer(SECOND), limit.tokensPer(SECOND)))
                .with("burst", part(share.burstTokens(), limit.burstTokens()));
    }

    /**
     * Rounds down to the precision that the whole has as a double. Parts then add up exactly in floating point, where
     * 0.1 + 0.2 would be more than a limit of 0.3.
     */
    private static BigDecimal part(BigDecimal value, BigDecimal whole) {
        BigDecimal step = new BigDecimal(Math.ulp(whole.max(value).doubleValue()));
        return rounded(value.divide(step, 0, RoundingMode.DOWN).multiply(step), RoundingMode.DOWN);
    }

    private static BigDecimal rounded(BigDecimal value, RoundingMode direction) {
        return value.round(new MathContext(DIGITS, direction)).stripTrailingZeros();
    }
}
