package io.headgate.policyfile;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Every field that a policy may have. */
enum Field {
    ID,
    VERSION,
    OWNER,
    SCOPE,
    KEY,
    MATCH,
    REPLACES,
    DESCRIPTOR,
    SUSTAINED_RATE,
    BURST_CAPACITY,
    LIMIT,
    WINDOW,
    TIME_ZONE,
    HOLD_TIMEOUT,
    CHARGE_REFUSED,
    LEASE_DURATION,
    MAX_WAIT,
    ALGORITHM,
    ACTION,
    ON_DISCONNECT,
    ENFORCEMENT,
    ROLLOUT,
    EFFECTIVE_AT,
    /** Written for the reader, and ignored when read back. */
    WORST_CASE_OVERSHOOT;

    static final List<String> SPELLINGS =
            Arrays.stream(values()).map(Field::spelling).toList();

    static Optional<Field> spelt(String name) {
        int index = SPELLINGS.indexOf(name);
        return index < 0 ? Optional.empty() : Optional.of(values()[index]);
    }

    String spelling() {
        return name().toLowerCase(Locale.ROOT);
    }
}
