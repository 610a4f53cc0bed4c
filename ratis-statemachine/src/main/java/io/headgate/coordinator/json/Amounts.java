package io.headgate.coordinator.json;

import io.headgate.model.Units;
import io.headgate.model.view.LedgerView.AccountView;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;

/** A rate in micros a day and a burst in micros. They are decimals, since a draining sum can pass a long. */
public record Amounts(BigDecimal rate, BigDecimal burst) {
    private static final BigDecimal NANOS_PER_DAY = BigDecimal.valueOf(Units.NANOS_PER_DAY);
    private static final BigDecimal MICROS_PER_TOKEN = BigDecimal.valueOf(Units.MICROS_PER_TOKEN);
    private static final MathContext ROUND_DOWN = new MathContext(40, RoundingMode.DOWN);

    public static Amounts of(long rate, long burst) {
        return new Amounts(BigDecimal.valueOf(rate), BigDecimal.valueOf(burst));
    }

    public static Amounts limitOf(AccountView account) {
        return of(account.limit().rate(), account.limit().burst());
    }

    public static Amounts poolOf(AccountView account) {
        return of(account.pool().rate(), account.pool().burst());
    }

    public static Amounts leasedOf(AccountView account) {
        return account.leases().stream()
                .map(lease -> of(lease.rate(), lease.burst()))
                .reduce(of(0, 0), (a, b) -> new Amounts(a.rate.add(b.rate), a.burst.add(b.burst)));
    }

    public static BigDecimal tokens(long micros) {
        return of(0, micros).burstTokens();
    }

    public BigDecimal tokensPer(Duration period) {
        return rate.multiply(BigDecimal.valueOf(period.toNanos()))
                .divide(NANOS_PER_DAY.multiply(MICROS_PER_TOKEN), ROUND_DOWN);
    }

    public BigDecimal burstTokens() {
        return burst.divide(MICROS_PER_TOKEN, ROUND_DOWN);
    }

    public boolean exceeds(Amounts limit) {
        return rate.compareTo(limit.rate) > 0 || burst.compareTo(limit.burst) > 0;
    }
}
