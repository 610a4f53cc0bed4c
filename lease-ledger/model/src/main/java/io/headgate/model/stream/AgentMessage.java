package io.headgate.model.stream;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** From an agent to the leader. Any of these may be lost, repeated or late without harm to the ceiling. */
public sealed interface AgentMessage {
    /** The most returns, and the most demands, in one report. */
    int MAX_REPORT_ITEMS = 2_000;

    /**
     * Opens or resumes the holder's stream.
     *
     * @param nonce drawn at random for each life as a holder, so that a repeated hello joins once
     * @param holderId the id that the ledger gave this nonce, or zero before the first event
     * @param appliedSequence the last event applied, or zero
     * @param sentAtNanos the agent's monotonic clock
     */
    record Hello(long nonce, long holderId, String region, String name, long appliedSequence, long sentAtNanos)
            implements AgentMessage {
        public static final int MAX_NAME_CHARS = 128;

        private static final Pattern REGION = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");

        public Hello {
            checkNames(region, name);
        }

        public static void checkNames(String region, String name) {
            if (name.length() > MAX_NAME_CHARS) {
                throw new IllegalArgumentException("an agent's name has at most " + MAX_NAME_CHARS + " characters");
            }
            if (!REGION.matcher(region).matches()) {
                throw new IllegalArgumentException(
                        "a region has 1 to 63 letters, digits or . _ - and starts with a letter or digit");
            }
        }
    }

    /** The running totals of some of the holder's shadow policies. */
    record Tallies(long holderId, List<ShadowTally> tallies) implements AgentMessage {
        public static final int MAX_TALLIES = 32;

        public Tallies {
            if (tallies.size() > MAX_TALLIES) {
                throw new IllegalArgumentException("a message has at most " + MAX_TALLIES + " tallies");
            }
        }
    }

    /**
     * Everything else that a holder has to say.
     *
     * @param leaving the holder has stopped deciding for good, so whatever it still holds is free
     */
    record Report(
            long holderId,
            long appliedSequence,
            @Nullable Heartbeat heartbeat,
            List<LeaseReturn> returns,
            List<Demand> demands,
            boolean leaving)
            implements AgentMessage {
        public Report {
            if (returns.size() > MAX_REPORT_ITEMS || demands.size() > MAX_REPORT_ITEMS) {
                throw new IllegalArgumentException("a report has at most " + MAX_REPORT_ITEMS + " items of a kind");
            }
        }
    }
}
