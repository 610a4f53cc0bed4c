package io.headgate.core;

import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.LeaderMessage;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The leader's open streams, one for each holder at most. */
final class Sessions {
    private static final long CLOSE_SILENT_AFTER_NANOS = 15_000_000_000L;

    /** A joiner is told that it is settled after this long, even if some standing recalls are unanswered. */
    private static final long SETTLE_WITHIN_NANOS = 2_000_000_000L;

    private final Tables tables;
    private final long incarnation;
    private final long epoch;
    private final Map<Link, Session> byLink = new LinkedHashMap<>();
    private final Map<Long, Session> byNonce = new HashMap<>();

    Sessions(Tables tables, long incarnation, long epoch) {
        this.tables = tables;
        this.incarnation = incarnation;
        this.epoch = epoch;
    }

    @Nullable
    Session of(Link link) {
        return byLink.get(link);
    }

    @Nullable
    Session of(Holder holder) {
        return byNonce.get(holder.nonce);
    }

    boolean isReachable(Holder holder, long nowNanos) {
        Session session = of(holder);
        return session != null && session.isReachable(nowNanos);
    }

    /** Starts or restarts a stream. Returns null if the holder has been dismissed instead. */
    @Nullable
    Session open(Link link, AgentMessage.Hello hello, long nowNanos) {
        forget(link);
        Session session = new Session(link, hello, new Lookahead(tables), nowNanos);
        Session replaced = byNonce.get(hello.nonce());
        Holder holder = tables.holderWithNonce(hello.nonce());
        if ((holder != null && !holder.region.equals(hello.region()))
                || (replaced != null && !replaced.hello.region().equals(hello.region()))) {
            // A stream is trusted for one region only, so it must not take over a holder of another.
            link.close();
            return null;
        }
        if (replaced != null) {
            close(replaced.link);
        }
        byLink.put(link, session);
        byNonce.put(hello.nonce(), session);
        boolean resumes = hello.holderId() != 0 || hello.appliedSequence() != 0;
        if (resumes
                && (holder == null
                        || holder.id != hello.holderId()
                        || hello.appliedSequence() >= holder.outbox.nextSequence())) {
            dismiss(hello.nonce(), "the ledger has no record of this holder");
            return null;
        }
        session.holder = holder;
        return session;
    }

    void dismiss(long nonce, String reason) {
        Session session = byNonce.get(nonce);
        if (session != null) {
            session.link.send(new LeaderMessage.Dismissal(incarnation, epoch, nonce, reason));
            forget(session.link);
        }
    }

    void forget(Link link) {
        Session session = byLink.remove(link);
        if (session != null) {
            byNonce.remove(session.hello.nonce());
        }
    }

    void close(Link link) {
        forget(link);
        link.close();
    }

    /** Gives new holders their streams, and ends the streams of holders that are gone or silent. */
    void reconcile(long nowNanos) {
        for (Session session : List.copyOf(byLink.values())) {
            Holder holder = session.holder == null ? tables.holderWithNonce(session.hello.nonce()) : session.holder;
            session.holder = holder;
            if (holder != null && holder.severed) {
                dismiss(holder.nonce, "the holder left, expired or fell too far behind");
            } else if (nowNanos - session.heardAtNanos > CLOSE_SILENT_AFTER_NANOS) {
                close(session.link);
            }
        }
    }

    void flush(boolean standingLeasesSettled, long nowNanos) {
        for (Session session : byLink.values()) {
            Holder holder = session.holder;
            if (holder != null && !holder.severed) {
                session.flush(
                        holder,
                        incarnation,
                        epoch,
                        tables.calendarNanos,
                        standingLeasesSettled || nowNanos - session.openedAtNanos > SETTLE_WITHIN_NANOS,
                        nowNanos - tables.nowNanos);
            }
        }
    }
}
