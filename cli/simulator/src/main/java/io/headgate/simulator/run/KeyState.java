package io.headgate.simulator.run;

import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.Policy;
import io.headgate.simulator.check.Books;
import org.jspecify.annotations.Nullable;

/** One key's buckets under every contender, and its counts. */
@SuppressWarnings("EnumOrdinal") // Ordinals only index this class's own arrays.
final class KeyState {
    /** Equal for the requests that share an allowance. */
    record Id(int policy, long key, String holder) {}

    /** The counts of a key, or of all the keys of a policy. */
    static final class Counts {
        long requests;
        long refused;
        long idealRefused;
    }

    private static final int FIRST_PART = Contender.values().length;

    final Id id;
    final Key key;
    final Counts counts = new Counts();

    /** Its requests that have no answer yet. */
    int undecided;

    private @Nullable Spells spells;

    /** The regions that the baselines divide it among. */
    private final int parts;

    /** The sum of each contender's admissions, then the static split's buckets, then the full copies. */
    private final Books books;

    KeyState(Id id, Key key, Setup setup, long originNanos) {
        Policy policy = key.policy();
        this.id = id;
        this.key = key;

        this.parts =
                policy.enforcement() == Enforcement.GLOBAL ? setup.regions().size() : 1;
        this.books = Books.of(
                policy, FIRST_PART + 2 * parts, originNanos, setup.hold().toNanos());
    }

    /** Made only when asked for, since a run with no plots has no use for them. */
    Spells spells() {
        if (spells == null) {
            spells = new Spells(TrafficClock.fillNanos(key.policy()));
        }
        return spells;
    }

    /** Not for Headgate, whose agents decide for themselves. */
    boolean fits(Contender contender, int region, long nanos, long cost) {
        return books.at(nanos).fits(bucket(contender, region), weighted(contender, cost));
    }

    /** Records an admission, and returns the overshoot of the worst interval that ends with it. */
    double admit(Contender contender, int region, long nanos, long cost) {
        books.at(nanos).charge(contender.ordinal(), cost);
        int bucket = bucket(contender, region);
        if (bucket != contender.ordinal()) {
            books.charge(bucket, weighted(contender, cost));
        }
        return books.overshoot(contender.ordinal());
    }

    /** Whether a new state would make the same decisions. */
    boolean isIdle(long nanos) {
        return undecided == 0 && books.at(nanos).isClear();
    }

    private int bucket(Contender contender, int region) {
        return switch (contender) {
            case HEADGATE, IDEAL -> contender.ordinal();
            case STATIC_SPLIT -> FIRST_PART + region % parts;
            case FULL_COPY -> FIRST_PART + parts + region % parts;
        };
    }

    /** A cost n times as large under the whole limit is exactly that cost under an nth of it. */
    private long weighted(Contender contender, long cost) {
        return contender == Contender.STATIC_SPLIT ? Math.multiplyExact(cost, parts) : cost;
    }
}
