package io.headgate.model.view;

import java.util.List;

/**
 * The result of adding up every account again.
 *
 * @param draining accounts above a lowered limit only because a holder has not yet confirmed the lowering
 * @param violations a sentence for each broken rule, up to {@link #MAX_VIOLATIONS}
 */
public record Verification(long policies, long accounts, long leases, long draining, List<String> violations) {
    public static final int MAX_VIOLATIONS = 100;
}
