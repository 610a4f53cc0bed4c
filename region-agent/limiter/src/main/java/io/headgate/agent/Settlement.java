package io.headgate.agent;

/** What came of settling or releasing a decision. */
public enum Settlement {
    DONE,
    /** Nothing changed: it was settled at this cost before, or it holds nothing now. */
    ALREADY_DONE,
    /** Nothing changed: it was settled before at another cost. */
    CONFLICT,
    /** The request was refused, so there is nothing to settle or release. */
    NOT_ADMITTED,
    /** This limiter made no such decision, or no longer has it in its history. */
    UNKNOWN
}
