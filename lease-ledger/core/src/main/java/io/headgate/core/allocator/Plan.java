package io.headgate.core.allocator;

import io.headgate.model.Share;
import io.headgate.model.stream.Comeback;
import java.util.Map;

/**
 * What to do about one account, by holder id.
 *
 * @param grants shares that together fit in the pool
 * @param recalls the most that each of these holders should keep
 * @param prospects what each holder may expect from the rest of the account, after the grants
 * @param reviewInNanos when to plan again if nothing else happens
 */
public record Plan(
        Map<Long, Share> grants, Map<Long, Share> recalls, Map<Long, Prospect> prospects, long reviewInNanos) {

    /** See {@link io.headgate.model.stream.Outlook}. {@code newsInNanos} is when more may be spare than it says. */
    public record Prospect(Share spare, Share elsewhere, Comeback comeback, long newsInNanos) {
        Prospect(Share spare, Share elsewhere) {
            this(spare, elsewhere, Comeback.NONE, Long.MAX_VALUE);
        }
    }
}
