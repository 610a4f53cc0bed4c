package io.headgate.simulator.check;

import java.math.BigInteger;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Checks that in every interval [s, e] the admissions wholly inside it cost at most B + R*(e - s).
 *
 * <p>The worst interval starts where an admission starts and ends where one ends. The check sweeps e over the ends.
 * Each start s has a score: the cost inside [s, e] plus the refill up to s, so that the highest score marks the worst
 * interval ending at e. An admission raises the score of every start up to its own. A start that does not lead an
 * earlier one therefore never will, and is dropped. Each start is added and dropped once: O(n log n) in all.
 */
public final class CeilingChecker {
    private final ExactLimit limit;

    /** A checker for R = {@code tokens} in each {@code period} and B = {@code burst}. */
    public CeilingChecker(long tokens, Duration period, long burst) {
        limit = new ExactLimit(tokens, period, burst);
    }

    /** Judges the admissions of one key, given in any order. */
    public Verdict check(List<Admission> admissions) {
        BigInteger worstExcess = BigInteger.ZERO;
        long[] starts =
                admissions.stream().mapToLong(Admission::earliestNanos).sorted().toArray();
        if (starts.length == 0) {
            return new Verdict(Verdict.Status.UNKNOWN, limit.tokens(overshoot(worstExcess)), inside(admissions, 0, 0));
        }
        List<Admission> byEnd = admissions.stream()
                .sorted(Comparator.comparingLong(Admission::latestNanos))
                .toList();
        long origin = starts[0];
        long worstStart = origin;
        long worstEnd = origin;
        Scores scores = new Scores(origin);
        int nextStart = 1;
        for (Admission admission : byEnd) {
            long end = admission.latestNanos();
            for (; nextStart < starts.length && starts[nextStart] <= end; nextStart++) {
                scores.add(starts[nextStart], limit.refillParts(origin, starts[nextStart]));
            }
            scores.raiseUpTo(admission.earliestNanos(), limit.parts(admission.cost()));
            BigInteger excess = scores.highest.subtract(limit.refillParts(origin, end));
            if (excess.compareTo(worstExcess) > 0) {
                worstExcess = excess;
                worstStart = scores.leads.lastKey();
                worstEnd = end;
            }
        }
        BigInteger overshoot = overshoot(worstExcess);
        return new Verdict(
                overshoot.signum() > 0 ? Verdict.Status.VIOLATED : Verdict.Status.HOLDS,
                limit.tokens(overshoot),
                inside(admissions, worstStart, worstEnd));
    }

    private BigInteger overshoot(BigInteger excessOverRefill) {
        return excessOverRefill.subtract(limit.burstParts());
    }

    private static Verdict.Interval inside(List<Admission> admissions, long startNanos, long endNanos) {
        long cost = admissions.stream()
                .filter(each -> each.earliestNanos() >= startNanos && each.latestNanos() <= endNanos)
                .mapToLong(Admission::cost)
                .reduce(0, Math::addExact);
        return new Verdict.Interval(startNanos, endNanos, cost);
    }

    /** The starts that can still be the worst. Their scores rise with time; each is kept as its lead over the last. */
    private static final class Scores {
        final TreeMap<Long, BigInteger> leads = new TreeMap<>();
        BigInteger highest = BigInteger.ZERO;

        Scores(long firstStart) {
            leads.put(firstStart, BigInteger.ZERO);
        }

        void add(long start, BigInteger score) {
            if (score.compareTo(highest) > 0) {
                leads.put(start, score.subtract(highest));
                highest = score;
            }
        }

        void raiseUpTo(long start, BigInteger amount) {
            BigInteger gain = amount;
            for (Map.Entry<Long, BigInteger> later = leads.higherEntry(start);
                    later != null;
                    later = leads.higherEntry(start)) {
                BigInteger lead = later.getValue().subtract(gain);
                if (lead.signum() > 0) {
                    leads.put(later.getKey(), lead);
                    return;
                }
                leads.remove(later.getKey());
                gain = lead.negate();
            }
            highest = highest.add(gain);
        }
    }
}
