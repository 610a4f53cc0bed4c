package io.headgate.agent;

import io.headgate.model.KeyDigest;
import io.headgate.model.Units;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The latest decisions, in rings of a fixed size that are written without allocation. Refusals have rings of their own,
 * and so have admissions that state a cost and may be settled, so that ordinary traffic does not push them out. Threads are
 * spread over several. Any thread may call it.
 */
@SuppressWarnings("EnumOrdinal") // Ordinals never leave the process.
final class DecisionHistory {
    static final long NO_ID = 0;
    private static final int STRIPES = 4;
    private static final int RING_BITS = 4;
    private static final int VERDICT_BITS = 8;
    private static final long NOT_SETTLEABLE = -1;
    private static final int KINDS = 4;
    private static final int COSTED_RING_FACTOR = 4;
    private static final long SETTLED = 1 << 7;
    private static final int WORDS = 3;

    /** A decision takes one line, and one more for each policy. Its position counts the lines ever written. */
    private static final class Ring extends SpinLock {
        long[] words = {};

        @Nullable
        Rule[] rules = {};

        long written;

        int line(long position) {
            return (int) position & (rules.length - 1);
        }

        /** Whether a decision starts there. */
        boolean has(long position) {
            return position >= 0
                    && position < written
                    && position >= written - rules.length
                    && rules[line(position)] == null;
        }
    }

    private final int lines;
    private final Ring[] rings = new Ring[KINDS * STRIPES];
    private final AtomicInteger threads = new AtomicInteger();

    /** {@code lines} is a power of two, or zero to keep nothing. */
    DecisionHistory(int lines) {
        this.lines = lines;
        Arrays.setAll(rings, ring -> new Ring());
    }

    int stripeForNewThread() {
        return threads.getAndIncrement() & (STRIPES - 1);
    }

    /** Returns the decision's id. */
    long record(Charges charges, Decision decision, Request request) {
        if (lines == 0) {
            return NO_ID;
        }
        boolean costed = decision.allowed() && request.statesCost();
        int ringIndex =
                KINDS * charges.stripe + (costed ? 2 : decision.allowed() && decision.shadowDeniedBy() == null ? 0 : 1);
        Ring ring = rings[ringIndex];
        int policies = Math.min(charges.matched(), lines - 1);
        ring.lock();
        try {
            if (ring.written == 0) {
                ring.rules = new Rule[costed ? COSTED_RING_FACTOR * lines : lines];
                ring.words = new long[ring.rules.length * WORDS];
            }
            long position = ring.written;
            long flags = (long) policies << 9
                    | (decision.waited() ? 1 << 8 : 0)
                    | decision.reason().ordinal();
            write(
                    ring,
                    null,
                    charges.decidedAtNanos,
                    request.costMicros() / Units.MICROS_PER_TOKEN,
                    Math.min(decision.retryAfterMillis(), Long.MAX_VALUE >> 27) << 27 | flags);
            for (int i = 0; i < policies; i++) {
                Charge charge = charges.get(i);
                write(
                        ring,
                        charge.rule,
                        charge.key,
                        charge.tokens,
                        delay(charge, charges) << VERDICT_BITS | charge.verdict.ordinal());
            }
            return (position + 1) << RING_BITS | ringIndex;
        } finally {
            ring.unlock();
        }
    }

    /** Null if there was no such decision, or it has been overwritten. */
    @Nullable
    Explanation explain(long id, LongFunction<Instant> wallTime) {
        Ring ring = rings[(int) id & (rings.length - 1)];
        long position = (id >>> RING_BITS) - 1;
        ring.lock();
        try {
            if (!ring.has(position)) {
                return null;
            }
            int head = ring.line(position) * WORDS;
            long flags = ring.words[head + 2];
            List<Explanation.Finding> findings = new ArrayList<>();
            for (int i = 1; i <= policies(flags); i++) {
                findings.add(finding(ring, ring.line(position + i)));
            }
            return new Explanation(
                    wallTime.apply(ring.words[head]),
                    reason(flags),
                    ring.words[head + 1],
                    flags >> 27,
                    (flags & 1 << 8) != 0,
                    findings);
        } finally {
            ring.unlock();
        }
    }

    /** Records the true cost of an admission, once, and hands over what it was charged. */
    Settlement settle(long id, long costMicros, Consumer<Receipt> charged) {
        return withAdmission(id, (ring, position) -> {
            int head = ring.line(position) * WORDS;
            long flags = ring.words[head + 2];
            long wasMicros = ring.words[head + 1] * Units.MICROS_PER_TOKEN;
            if ((flags & SETTLED) != 0) {
                return wasMicros == costMicros ? Settlement.ALREADY_DONE : Settlement.CONFLICT;
            }
            ring.words[head + 1] = costMicros / Units.MICROS_PER_TOKEN;
            ring.words[head + 2] |= SETTLED;
            // What came from a reserve or a local limit was never taken from the lease.
            boolean adjustable =
                    reason(flags) == Reason.OK || reason(flags) == Reason.NO_POLICY || costMicros > wasMicros;
            for (int i = 1; adjustable && i <= policies(flags); i++) {
                int line = ring.line(position + i);
                long delay = ring.words[line * WORDS + 2] >> VERDICT_BITS;
                if (delay != NOT_SETTLEABLE) {
                    charged.accept(new Receipt(
                            Objects.requireNonNull(ring.rules[line]).allowance,
                            ring.words[line * WORDS],
                            wasMicros,
                            ring.words[head] + delay));
                }
            }
            return Settlement.DONE;
        });
    }

    /** The answer to releasing a decision that holds nothing. */
    Settlement withoutHold(long id) {
        return withAdmission(id, (ring, position) -> Settlement.ALREADY_DONE);
    }

    private Settlement withAdmission(long id, BiFunction<Ring, Long, Settlement> action) {
        Ring ring = rings[(int) id & (rings.length - 1)];
        long position = (id >>> RING_BITS) - 1;
        ring.lock();
        try {
            if (!ring.has(position)) {
                return Settlement.UNKNOWN;
            }
            return reason(ring.words[ring.line(position) * WORDS + 2]).admits()
                    ? action.apply(ring, position)
                    : Settlement.NOT_ADMITTED;
        } finally {
            ring.unlock();
        }
    }

    private static Explanation.Finding finding(Ring ring, int line) {
        Rule rule = Objects.requireNonNull(ring.rules[line]);
        int at = line * WORDS;
        long tokens = ring.words[at + 1];
        return new Explanation.Finding(
                rule.allowance.policyId,
                rule.version,
                rule.action,
                KeyDigest.format(ring.words[at]),
                verdict(ring.words[at + 2]),
                tokens < 0 ? -1 : tokens / Units.MICROS_PER_TOKEN);
    }

    private void write(Ring ring, @Nullable Rule rule, long first, long second, long third) {
        int line = ring.line(ring.written++);
        // A store that is skipped costs no garbage-collector barrier.
        if (ring.rules[line] != rule) {
            ring.rules[line] = rule;
        }
        ring.words[line * WORDS] = first;
        ring.words[line * WORDS + 1] = second;
        ring.words[line * WORDS + 2] = third;
    }

    /** How long after the decision a policy was charged, as a shadow is. A call's descriptors have costs of their own. */
    private static long delay(Charge charge, Charges charges) {
        return charge.verdict == Explanation.Verdict.CHARGED && charges.call == null
                ? charge.chargedAtNanos - charges.decidedAtNanos
                : NOT_SETTLEABLE;
    }

    private static Explanation.Verdict verdict(long word) {
        return Explanation.Verdict.values()[(int) word & (1 << VERDICT_BITS) - 1];
    }

    private static Reason reason(long flags) {
        return Reason.values()[(int) (flags & SETTLED - 1)];
    }

    private static long policies(long flags) {
        return (flags & (1 << 27) - 1) >> 9;
    }
}
