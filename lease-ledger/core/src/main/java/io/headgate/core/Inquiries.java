package io.headgate.core;

import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.stream.Demand;
import io.headgate.model.stream.Recall;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** Asks the holders what one key has spent of a quota, for an operator. The ledger alone cannot tell for a key on its slices. */
final class Inquiries {
    static final int MAX_OPEN = 256;
    private static final long KEPT_NANOS = 3_000_000_000L;

    /** A holder answers any recall, and this one takes nothing. */
    private static final Share KEEP_ALL = new Share(Units.MAX_RATE, Units.MAX_BURST_MICROS, Units.MAX_BURST_MICROS);

    private record Subject(String policyId, long key) {}

    private record Inquiry(Subject subject, long atNanos, Set<Long> awaited, Map<Long, Long> spent, Runnable done) {}

    private final Deque<Inquiry> recent = new ArrayDeque<>();
    private final Tables tables;
    private final Sessions sessions;

    Inquiries(Tables tables, Sessions sessions) {
        this.tables = tables;
        this.sessions = sessions;
    }

    /** Returns false if there is nobody to ask. Otherwise {@code done} runs once all have answered, which may be never. It must not call back. */
    boolean ask(String policyId, long key, Runnable done, long nowNanos) {
        forgetOld(nowNanos);
        Book book = tables.books.get(policyId);
        if (book == null || !book.isQuota() || recent.size() >= MAX_OPEN) {
            return false;
        }
        Set<Long> awaited = new HashSet<>();
        for (Holder holder : tables.holders.values()) {
            Session session = sessions.of(holder);
            if (session != null && session.isReachable(nowNanos) && holder.leaseCounts.containsKey(policyId)) {
                session.inquire(
                        new Recall(book.policy().templateFor(holder.region).withKey(key), KEEP_ALL));
                awaited.add(holder.id);
            }
        }
        return !awaited.isEmpty()
                && recent.add(new Inquiry(new Subject(policyId, key), nowNanos, awaited, new HashMap<>(), done));
    }

    void heard(Holder holder, Demand demand, long nowNanos) {
        forgetOld(nowNanos);
        for (Inquiry inquiry : recent) {
            if (inquiry.subject()
                    .equals(new Subject(
                            demand.account().policyId(), demand.account().key()))) {
                inquiry.spent().put(holder.id, demand.emptyMicros());
                if (inquiry.awaited().remove(holder.id) && inquiry.awaited().isEmpty()) {
                    inquiry.done().run();
                }
            }
        }
    }

    /** What the holder said in the latest inquiry. */
    OptionalLong spent(String policyId, long key, long holderId, long nowNanos) {
        forgetOld(nowNanos);
        return recent.stream()
                .filter(inquiry -> inquiry.subject().equals(new Subject(policyId, key)))
                .flatMap(inquiry -> Stream.ofNullable(inquiry.spent().get(holderId)))
                .mapToLong(Long::longValue)
                .reduce((earlier, later) -> later);
    }

    private void forgetOld(long nowNanos) {
        while (!recent.isEmpty() && nowNanos - recent.element().atNanos() > KEPT_NANOS) {
            recent.remove();
        }
    }
}
