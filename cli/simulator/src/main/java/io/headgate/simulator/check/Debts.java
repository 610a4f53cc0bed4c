package io.headgate.simulator.check;

import java.math.BigInteger;
import java.time.Duration;
import java.util.Arrays;

/**
 * Several token buckets under one limit and one clock, each kept as its debt: what it has spent and not yet earned
 * back. A cost fits if it leaves the debt within the burst. A debt is also the most by which the cost of any interval
 * that ends now passes R*t, so a debt above the burst is an overshoot of just that size. Exact, and not thread-safe.
 */
public final class Debts implements Books {
    private final long tokensPerPeriod;
    private final long periodNanos;
    private final long burst;

    /** For each bucket its debt rounded up to tokens, then the parts earned towards the next of them. */
    private final long[] state;

    private long nowNanos = Long.MIN_VALUE;

    /** Full buckets that hold {@code burst} and gain {@code tokens} in each {@code period}. */
    public Debts(long tokens, Duration period, long burst, int buckets) {
        ExactLimit.check(tokens, period, burst);
        this.tokensPerPeriod = tokens;
        this.periodNanos = period.toNanos();
        this.burst = burst;
        this.state = new long[2 * buckets];
    }

    @Override
    public Debts at(long nanos) {
        if (nanos < nowNanos) {
            throw new IllegalArgumentException("the time " + nanos + " is before " + nowNanos);
        }
        if (nanos > nowNanos && !isClear()) {
            refill(Math.subtractExact(nanos, nowNanos));
        }
        nowNanos = nanos;
        return this;
    }

    @Override
    public boolean fits(int bucket, long cost) {
        return cost <= burst - state[2 * bucket];
    }

    @Override
    public void charge(int bucket, long cost) {
        if (cost < 0) {
            throw new IllegalArgumentException("cannot charge " + cost);
        }
        state[2 * bucket] = Math.addExact(state[2 * bucket], cost);
    }

    @Override
    public double overshoot(int bucket) {
        long whole = state[2 * bucket] - burst;
        long parts = state[2 * bucket + 1];
        return parts == 0 ? whole : whole - 1 + (double) (periodNanos - parts) / periodNanos;
    }

    @Override
    public boolean isClear() {
        for (int i = 0; i < state.length; i += 2) {
            if (state[i] != 0) {
                return false;
            }
        }
        return true;
    }

    /** A token has one part for each nanosecond of the period, so a refill never rounds. */
    private void refill(long elapsedNanos) {
        long parts = elapsedNanos * tokensPerPeriod;
        if (parts >= 0 && Math.multiplyHigh(elapsedNanos, tokensPerPeriod) == 0) {
            earn(parts / periodNanos, parts % periodNanos);
            return;
        }
        BigInteger[] earned = BigInteger.valueOf(elapsedNanos)
                .multiply(BigInteger.valueOf(tokensPerPeriod))
                .divideAndRemainder(BigInteger.valueOf(periodNanos));
        if (earned[0].bitLength() < Long.SIZE) {
            earn(earned[0].longValue(), earned[1].longValue());
        } else {
            Arrays.fill(state, 0);
        }
    }

    private void earn(long tokens, long parts) {
        for (int i = 0; i < state.length; i += 2) {
            long beyondNext = parts - (periodNanos - state[i + 1]);
            long left = state[i] - tokens - (beyondNext >= 0 ? 1 : 0);
            state[i] = Math.max(0, left);
            state[i + 1] = left <= 0 ? 0 : beyondNext >= 0 ? beyondNext : beyondNext + periodNanos;
        }
    }
}
