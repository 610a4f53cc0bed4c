package io.headgate.core;

import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Author;
import io.headgate.model.log.Draft;
import io.headgate.model.log.Move;
import io.headgate.model.log.Upload;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.stream.Event;
import io.headgate.model.view.AuditQuery;
import io.headgate.model.view.Page;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/** Operators' moves, made at wall-clock time 1,000. */
final class Orders {
    static final Author ANN = by("ann");

    private Orders() {}

    static Author by(String name) {
        return new Author(name, Author.Proof.TOKEN, "because", 1_000);
    }

    static Policy named(String id, long burst) {
        return Policy.of(id, "tenant", new Rate(10, Duration.ofSeconds(1)), burst);
    }

    static Draft at(long millis, Policy policy) {
        return new Draft(new PolicyVersion(policy, 0), millis);
    }

    static Move apply(Draft... drafts) {
        return new Move.ApplyPolicies(Upload.NONE, List.of(drafts), ANN);
    }

    /** Newest first. */
    static List<AuditRecord> audit(Ledger ledger, String id) {
        return Archive.audit(ledger, new AuditQuery(0, Page.MAX_ITEMS, "", "", id, 0, 0))
                .items();
    }

    static <T extends Event> List<T> events(Books books, long holderId, Class<T> kind) {
        Outbox outbox = books.ledger.tables.holder(holderId).outbox;
        return LongStream.range(outbox.firstSequence(), outbox.nextSequence())
                .mapToObj(outbox::get)
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }
}
