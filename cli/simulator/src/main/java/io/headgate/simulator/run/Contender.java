package io.headgate.simulator.run;

/** The limiters that are fed the same requests. All but Headgate decide at once, and no fault touches them. */
public enum Contender {
    HEADGATE,
    /** One central bucket for each key. */
    IDEAL,
    /** Each region has an equal, fixed part of the rate and the burst. */
    STATIC_SPLIT,
    /** Each region has the whole limit. */
    FULL_COPY
}
