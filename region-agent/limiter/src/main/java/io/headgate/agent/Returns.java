package io.headgate.agent;

import io.headgate.model.stream.Event;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The leases whose latest cut the ledger has yet to confirm. Control thread only. */
final class Returns {
    private static final long RESEND_NANOS = 2_000_000_000L;

    private final Set<HeldLease> unsent = new LinkedHashSet<>();

    /** Oldest first. */
    private final Set<HeldLease> sent = new LinkedHashSet<>();

    void add(HeldLease lease) {
        sent.remove(lease);
        unsent.add(lease);
    }

    void confirmed(HeldLease lease, long serial) {
        if (serial == Event.ReturnConfirmed.LEASE_ENDED) {
            lease.identify(0);
        } else {
            lease.confirmedSerial = Math.max(lease.confirmedSerial, serial);
        }
        if (lease.isConfirmed()) {
            lease.tokensInTransit = 0;
            sent.remove(lease);
        }
    }

    /** A new stream may lead to a leader that has heard none of them. */
    void resendAll() {
        unsent.addAll(sent);
        sent.clear();
    }

    List<HeldLease> take(long nowNanos) {
        for (Iterator<HeldLease> oldest = sent.iterator(); oldest.hasNext(); oldest.remove()) {
            HeldLease lease = oldest.next();
            if (nowNanos - lease.returnSentAtNanos < RESEND_NANOS) {
                break;
            }
            unsent.add(lease);
        }
        if (unsent.isEmpty()) {
            return List.of();
        }
        List<HeldLease> due =
                unsent.stream().filter(lease -> !lease.isConfirmed()).toList();
        unsent.clear();
        due.forEach(lease -> lease.returnSentAtNanos = nowNanos);
        sent.addAll(due);
        return due;
    }
}
