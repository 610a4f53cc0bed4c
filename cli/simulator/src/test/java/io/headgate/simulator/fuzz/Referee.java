package io.headgate.simulator.fuzz;

import io.headgate.model.policy.Policy;
import java.util.Optional;

/** Checks a policy's bound from admissions and policy changes alone, given in order of time. */
interface Referee {
    /** {@code anew} is for a policy that had been deleted, which starts full. */
    void changed(Policy next, boolean anew, long atNanos);

    void joined(String region, long atNanos);

    /** Returns what is wrong, if this admission breaks the bound. */
    Optional<String> admitted(Admitted admission);
}
