package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.Limit;
import io.headgate.model.Refill;
import io.headgate.model.Share;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.stream.Comeback;
import java.util.List;

/** The pool of a token bucket. It refills like any other share. */
final class RefillingPool implements Pool {
    private long tokens;
    private long carry;
    private long atNanos;

    RefillingPool(Row.AccountRow row) {
        tokens = row.poolTokens();
        carry = row.poolCarry();
        atNanos = row.poolAtNanos();
    }

    @Override
    public long tokens(Limit size, Moment now) {
        return Math.min(size.burst(), tokens + Refill.at(size.rate()).earned(now.ledgerNanos() - atNanos, carry));
    }

    @Override
    public void settle(Limit size, Moment now) {
        tokens = tokens(size, now);
        carry = tokens == size.burst() ? 0 : Refill.at(size.rate()).carry(now.ledgerNanos() - atNanos, carry);
        atNanos = now.ledgerNanos();
    }

    @Override
    public void lease(Limit size, Share share) {
        tokens = Math.min(tokens - share.tokens(), size.burst() - share.burst());
    }

    @Override
    public void takeBack(Limit size, Share cut, long cutAtNanos, boolean predatesLowering, Moment now) {
        // Tokens cut before a lowering would escape its truncation, and come back whole after a raise.
        if (!predatesLowering) {
            tokens = Math.min(size.burst(), tokens + cut.tokens());
        }
    }

    @Override
    public void forfeit(long burst, Moment now) {}

    @Override
    public void revise(Limit size, Algorithm algorithm, Moment now) {
        tokens = Math.min(tokens, size.burst());
    }

    @Override
    public void fill(Limit size) {
        tokens = size.burst();
    }

    @Override
    public Comeback comeback(Moment now) {
        return Comeback.NONE;
    }

    @Override
    public Row.AccountRow toRow(AccountId id, String label, List<Lease> leases) {
        return new Row.AccountRow(id, label, tokens, carry, atNanos, List.of(), leases);
    }
}
