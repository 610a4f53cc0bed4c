package io.headgate.agent;

import io.headgate.model.stream.ShadowTally;
import io.netty.util.collection.LongObjectHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What one version of a shadow policy would have done here. Any thread counts; the control thread reports. */
final class ShadowCounts {
    /** Any key with more than this part of the would-be denials is among those kept. */
    private static final int MAX_KEYS = 512;

    private static final class Count {
        final String label;
        long seen;

        /** Falls when other keys find no room, so that a key that has stopped makes way. */
        long weight;

        Count(String label) {
            this.label = label;
        }
    }

    private final LongAdder requests = new LongAdder();
    private final LongAdder wouldAdmitRefused = new LongAdder();
    private final LongObjectHashMap<Count> keys = new LongObjectHashMap<>(0);
    private long wouldDeny;
    private long wouldDenyAdmitted;
    private long reportedRequests;

    void wouldAdmit(boolean admitted) {
        if (!admitted) {
            wouldAdmitRefused.increment();
        }
        requests.increment();
    }

    synchronized void wouldDeny(boolean admitted, Charge charge, Subject subject) {
        wouldDeny++;
        wouldDenyAdmitted += admitted ? 1 : 0;
        requests.increment();
        Count count = keys.get(charge.key);
        if (count == null && keys.size() == MAX_KEYS) {
            keys.values().removeIf(kept -> --kept.weight == 0);
            return;
        } else if (count == null) {
            count = new Count(charge.rule.labelFor(subject, charge.key));
            keys.put(charge.key, count);
        }
        count.seen++;
        count.weight++;
    }

    /** The totals, unless there is nothing new. {@code again} is for a leader that may not have had them. */
    synchronized @Nullable ShadowTally take(String policyId, long version, boolean again) {
        long total = requests.sum();
        if (total == (again ? 0 : reportedRequests)) {
            return null;
        }
        reportedRequests = total;
        return new ShadowTally(
                policyId,
                version,
                total,
                wouldDeny,
                wouldDenyAdmitted,
                wouldAdmitRefused.sum(),
                ShadowTally.mostAffected(
                        keys.values().stream().map(count -> new ShadowTally.KeyCount(count.label, count.seen))));
    }
}
