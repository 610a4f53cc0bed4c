package io.headgate.agent;

import io.headgate.model.Units;
import io.headgate.model.policy.Algorithm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Changes what an admission cost after the fact, and ends its holds. Any thread may call it. */
final class Settlements {
    /** Past this, a hold cannot be released, and lasts until it times out. */
    static final int MAX_OPEN_HOLDS = 1_000_000;

    private static final long SWEEP_NANOS = 5_000_000_000L;

    /** Apart from the history, which a long hold may outlast. */
    private final Map<Long, List<Receipt>> holds = new ConcurrentHashMap<>();

    private final DecisionHistory history;
    private final Asks asks;
    private final LongSupplier clock;
    private long sweepDueNanos;

    /** Set for good by the first concurrency limit, so that other agents do not look for holds. */
    volatile boolean anyPolicyHolds;

    Settlements(DecisionHistory history, Asks asks, LongSupplier clock) {
        this.history = history;
        this.asks = asks;
        this.clock = clock;
        this.sweepDueNanos = clock.getAsLong();
    }

    /** Keeps the decision's holds until they are released. Those of a refused request, under shadow policies, end now. */
    void hold(Charges charges, Decision decision) {
        if (!decision.allowed()) {
            endHolds(charges);
            return;
        }
        List<Receipt> receipts = holdsOf(charges);
        if (!receipts.isEmpty() && decision.id != DecisionHistory.NO_ID && holds.size() < MAX_OPEN_HOLDS) {
            holds.put(decision.id, receipts);
            decision.holds = true;
        }
    }

    void endHolds(Charges charges) {
        end(holdsOf(charges), limitId -> {});
    }

    Settlement release(long decisionId, LongConsumer freed) {
        List<Receipt> receipts = holds.remove(decisionId);
        if (receipts == null) {
            return history.withoutHold(decisionId);
        }
        end(receipts, freed);
        return Settlement.DONE;
    }

    Settlement settle(long decisionId, long costMicros, LongConsumer freed) {
        List<Receipt> receipts = new ArrayList<>();
        Settlement result = history.settle(decisionId, costMicros, receipts::add);
        for (Receipt receipt : receipts) {
            if (!receipt.allowance().holds && costMicros != receipt.costMicros()) {
                adjust(receipt, costMicros, freed);
            }
        }
        return result;
    }

    /** Forgets the holds that have timed out. Control thread only. */
    void sweep(long nowNanos) {
        if (nowNanos - sweepDueNanos >= 0) {
            sweepDueNanos = nowNanos + SWEEP_NANOS;
            holds.values().removeIf(receipts -> receipts.stream().allMatch(receipt -> hasTimedOut(receipt, nowNanos)));
        }
    }

    private static List<Receipt> holdsOf(Charges charges) {
        List<Receipt> receipts = List.of();
        for (int i = 0; i < charges.matched(); i++) {
            Charge charge = charges.get(i);
            if (charge.allowance.holds && charge.verdict == Explanation.Verdict.CHARGED && charge.cost > 0) {
                receipts = receipts.isEmpty() ? new ArrayList<>(1) : receipts;
                receipts.add(new Receipt(charge.allowance, charge.key, charge.cost, charge.chargedAtNanos));
            }
        }
        return receipts;
    }

    private void end(List<Receipt> receipts, LongConsumer freed) {
        receipts.forEach(receipt -> adjust(receipt, 0, freed));
    }

    private static boolean hasTimedOut(Receipt receipt, long nowNanos) {
        Duration timeout = ((Algorithm.Quota) receipt.allowance().policy.algorithm()).period();
        return nowNanos - receipt.chargedAtNanos() > timeout.toNanos();
    }

    private void adjust(Receipt receipt, long costMicros, LongConsumer freed) {
        Purse purse = new Purse(receipt.allowance(), receipt.key());
        purse.shard.locked(clock, now -> {
            purse.locate();
            purse.read(now);
            if (costMicros > receipt.costMicros()) {
                asks.owe(purse, costMicros - receipt.costMicros(), Units.MAX_BURST_MICROS, now);
            } else if (purse.source == Reason.OK || purse.shard.spending != null) {
                purse.refund(receipt.costMicros() - costMicros, receipt.costMicros(), receipt.chargedAtNanos(), now);
                asks.freed(purse, now);
            }
        });
        if (costMicros < receipt.costMicros()) {
            freed.accept(receipt.allowance().limitId(receipt.key()));
        }
    }
}
