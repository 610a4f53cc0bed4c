package io.headgate.agent;

import io.headgate.model.KeyDigest;
import io.headgate.model.Units;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The latest decisions, in rings of a fixed size that are written without allocation. Refusals have rings of their own,
 * so that ordinary traffic does not push them out, and threads are spread over several. Any thread may call it.
 */
@SuppressWarnings("EnumOrdinal") // Ordinals never leave the process.
final class DecisionHistory {
    static final long NO_ID = 0;
    private static final int STRIPES = 4;
    private static final int RING_BITS = 3;
    private static final int WORDS = 3;

    /** A decision takes one line, and one more for each policy. Its position counts the lines ever written. */
    private static final class Ring extends SpinLock {
        long[] words = {};

        @Nullable
        Rule[] rules = {};

        long written;
    }

    private final int lines;
    private final Ring[] rings = new Ring[2 * STRIPES];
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
    long record(Charges charges, Decision decision, long costMicros) {
        if (lines == 0) {
            return NO_ID;
        }
        int ringIndex = 2 * charges.stripe + (decision.allowed() && decision.shadowDeniedBy() == null ? 0 : 1);
        Ring ring = rings[ringIndex];
        int policies = Math.min(charges.matched(), lines - 1);
        ring.lock();
        try {
            if (ring.written == 0) {
                ring.words = new long[lines * WORDS];
                ring.rules = new Rule[lines];
            }
            long position = ring.written;
            long flags = (long) policies << 9
                    | (decision.waited() ? 1 << 8 : 0)
                    | decision.reason().ordinal();
            write(
                    ring,
                    null,
                    charges.decidedAtNanos,
                    costMicros / Units.MICROS_PER_TOKEN,
                    Math.min(decision.retryAfterMillis(), Long.MAX_VALUE >> 27) << 27 | flags);
            for (int i = 0; i < policies; i++) {
                Charge charge = charges.get(i);
                write(ring, charge.rule, charge.key, charge.tokens, charge.verdict.ordinal());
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
            if (position < 0
                    || position >= ring.written
                    || position < ring.written - lines
                    || ring.rules[line(position)] != null) {
                return null;
            }
            int head = line(position) * WORDS;
            long flags = ring.words[head + 2];
            List<Explanation.Finding> findings = new ArrayList<>();
            for (int i = 1; i <= (flags & (1 << 27) - 1) >> 9; i++) {
                findings.add(finding(ring, line(position + i)));
            }
            return new Explanation(
                    wallTime.apply(ring.words[head]),
                    Reason.values()[(int) flags & 0xff],
                    ring.words[head + 1],
                    flags >> 27,
                    (flags & 1 << 8) != 0,
                    findings);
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
                Explanation.Verdict.values()[(int) ring.words[at + 2]],
                tokens < 0 ? -1 : tokens / Units.MICROS_PER_TOKEN);
    }

    private void write(Ring ring, @Nullable Rule rule, long first, long second, long third) {
        int line = line(ring.written++);
        // A store that is skipped costs no garbage-collector barrier.
        if (ring.rules[line] != rule) {
            ring.rules[line] = rule;
        }
        ring.words[line * WORDS] = first;
        ring.words[line * WORDS + 1] = second;
        ring.words[line * WORDS + 2] = third;
    }

    private int line(long position) {
        return (int) position & (lines - 1);
    }
}
