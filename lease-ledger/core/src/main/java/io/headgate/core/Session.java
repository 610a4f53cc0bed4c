package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.model.stream.Outlook;
import io.headgate.model.stream.Recall;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One agent's open stream: how far its events have been sent, and the advice that waits behind them. */
final class Session {
    /** Heartbeats come at least every second. */
    private static final long SILENT_AFTER_NANOS = 2_500_000_000L;

    private static final long MAX_EVENT_BYTES_PER_MESSAGE = 512 * 1024;
    private static final int MAX_ADVICE_PER_MESSAGE = 1_000;

    /** A joiner's list of accounts may be long: send it only as fast as it is applied. */
    private static final int MAX_UNACKNOWLEDGED_EVENTS = 10_000;

    /** Likewise for policies, whose encoding for every holder at once would keep the leader from its heartbeats. */
    private static final long MAX_UNACKNOWLEDGED_BYTES = 4 << 20;

    private record Sent(long lastSequence, long bytes) {}

    final Link link;
    final AgentMessage.Hello hello;
    final long openedAtNanos;

    @Nullable
    Holder holder;

    long heardAtNanos;

    private final Map<AccountId, Recall> recalls = new LinkedHashMap<>();
    private final Map<AccountId, Outlook> outlooks = new LinkedHashMap<>();
    private final Deque<Sent> unacknowledged = new ArrayDeque<>();
    private final Lookahead lookahead;
    private long unacknowledgedBytes;
    private long appliedSequence;
    private long sentSequence;
    private boolean toldSettled;

    Session(Link link, AgentMessage.Hello hello, Lookahead lookahead, long nowNanos) {
        this.lookahead = lookahead;
        this.link = link;
        this.hello = hello;
        openedAtNanos = nowNanos;
        heardAtNanos = nowNanos;
        appliedSequence = hello.appliedSequence();
    }

    boolean isReachable(long nowNanos) {
        return holder != null && nowNanos - heardAtNanos < SILENT_AFTER_NANOS;
    }

    void heard(long sequence, long nowNanos) {
        appliedSequence = Math.max(appliedSequence, sequence);
        heardAtNanos = nowNanos;
    }

    void advise(Recall recall) {
        recalls.put(recall.account(), recall);
    }

    /** A recall that is waiting to be sent will be answered just as well. */
    void inquire(Recall harmless) {
        recalls.putIfAbsent(harmless.account(), harmless);
    }

    void advise(Outlook outlook) {
        outlooks.put(outlook.account(), outlook);
    }

    /** Sends what is due. Advice goes only behind the last event, since it describes the ledger as it is now. */
    void flush(Holder of, long incarnation, long epoch, long calendarNanos, boolean settled, long sinceLastStampNanos) {
        Outbox outbox = of.outbox;
        appliedSequence = Math.max(appliedSequence, outbox.firstSequence() - 1);
        sentSequence = Math.max(sentSequence, appliedSequence);
        while (!unacknowledged.isEmpty() && unacknowledged.element().lastSequence() <= appliedSequence) {
            unacknowledgedBytes -= unacknowledged.remove().bytes();
        }
        while (true) {
            long first = sentSequence + 1;
            List<Event> events = new ArrayList<>();
            long bytes = 0;
            while (sentSequence + 1 < outbox.nextSequence()
                    && bytes < MAX_EVENT_BYTES_PER_MESSAGE
                    && unacknowledgedBytes < MAX_UNACKNOWLEDGED_BYTES
                    && sentSequence - appliedSequence < MAX_UNACKNOWLEDGED_EVENTS) {
                Event event = outbox.get(++sentSequence);
                // A granted share has been refilling for nobody else since it left the pool.
                events.add(
                        event instanceof Event.Granted grant
                                ? new Event.Granted(
                                        grant.account(),
                                        grant.leaseId(),
                                        grant.share().refilledFor(sinceLastStampNanos))
                                : event);
                bytes += Sizes.of(event);
            }
            boolean caughtUp = sentSequence + 1 >= outbox.nextSequence();
            boolean hasNews = !recalls.isEmpty() || !outlooks.isEmpty() || (settled && !toldSettled);
            if (events.isEmpty() && !(caughtUp && hasNews)) {
                List<Event> answers = lookahead.answers(outbox, sentSequence);
                if (!answers.isEmpty()) {
                    link.send(new LeaderMessage.Advance(incarnation, epoch, hello.nonce(), sentSequence, answers));
                }
                return;
            }
            if (!events.isEmpty()) {
                unacknowledged.add(new Sent(sentSequence, bytes));
                unacknowledgedBytes += bytes;
            }
            toldSettled |= settled && caughtUp;
            link.send(new LeaderMessage.Update(
                    incarnation,
                    epoch,
                    hello.nonce(),
                    of.id,
                    first,
                    events,
                    caughtUp ? take(recalls) : List.of(),
                    caughtUp ? take(outlooks) : List.of(),
                    calendarNanos,
                    toldSettled));
        }
    }

    private static <T> List<T> take(Map<AccountId, T> advice) {
        List<T> taken = new ArrayList<>();
        for (Iterator<T> next = advice.values().iterator(); next.hasNext() && taken.size() < MAX_ADVICE_PER_MESSAGE; ) {
            taken.add(next.next());
            next.remove();
        }
        return taken;
    }
}
