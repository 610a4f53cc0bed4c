package io.headgate.core;

import io.headgate.model.access.Identity;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Block;
import io.headgate.model.log.Draft;
import io.headgate.model.log.IssuedToken;
import io.headgate.model.log.Pending;
import io.headgate.model.log.Revision;
import io.headgate.model.log.Row;
import io.headgate.model.log.Upload;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.AuditQuery;
import io.headgate.model.view.Page;
import io.headgate.model.view.PolicyHistory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Reads the control plane for operators, and changes nothing. */
public final class Archive {
    private static final long MAX_PAGE_BYTES = 4 << 20;

    private Archive() {}

    /** The policies in force whose ids follow {@code after}, blocks apart. */
    public static Page<PolicyVersion> policies(Ledger ledger, String after, int limit) {
        Stream<PolicyVersion> policies =
                rest(ledger.tables.books, after).filter(Book::isPolicyInForce).map(book -> book.row.current());
        return page(policies, limit, Sizes::of, each -> each.policy().id());
    }

    public static Page<Pending> pending(Ledger ledger, String after, int limit) {
        return page(
                rest(ledger.tables.schedule.byPolicy, after),
                limit,
                each -> Sizes.of(each.draft().policy()) + Sizes.of(each.author()),
                each -> each.draft().id());
    }

    public static Page<Block> blocks(Ledger ledger, String after, int limit) {
        return page(rest(ledger.control.blocks.byId, after), limit, each -> Sizes.of(each.policy()), Block::id);
    }

    public static Page<IssuedToken> tokens(Ledger ledger, String after, int limit) {
        return page(
                rest(ledger.tables.tokens.byName, after).map(Row.TokenRow::token),
                limit,
                each -> Sizes.of(each.created()),
                each -> each.identity().name());
    }

    /** What the author has staged under the upload's id. */
    public static Stream<Draft> uploaded(Ledger ledger, Identity author, Upload upload) {
        return ledger.tables.uploads.staged(author.name(), upload);
    }

    public static Optional<Block> block(Ledger ledger, String id) {
        return Optional.ofNullable(ledger.control.blocks.byId.get(id));
    }

    public static Optional<PolicyHistory> history(Ledger ledger, String id) {
        List<Revision> revisions = new ArrayList<>(ledger.tables.history.of(id));
        Collections.reverse(revisions);
        Pending pending = ledger.tables.schedule.byPolicy.get(id);
        return revisions.isEmpty() && pending == null
                ? Optional.empty()
                : Optional.of(new PolicyHistory(id, revisions, pending));
    }

    public static Page<AuditRecord> audit(Ledger ledger, AuditQuery query) {
        Stream<AuditRecord> matching = ledger
                .tables
                .audit
                .records
                .headMap(query.before() == 0 ? Long.MAX_VALUE : query.before(), false)
                .descendingMap()
                .values()
                .stream()
                .filter(record -> query.actor().isEmpty()
                        || query.actor().equals(record.author().name()))
                .filter(record -> query.includes(record.operation()))
                .filter(record -> record.author().atMillis() >= query.sinceMillis())
                .filter(record -> query.untilMillis() == 0 || record.author().atMillis() < query.untilMillis())
                .map(record -> query.id().isEmpty() ? record : about(query.id(), record, ledger.tables.history))
                .filter(record -> !record.changes().isEmpty());
        return page(matching, query.limit(), AuditLog::sizeOf, record -> Long.toString(record.sequence()));
    }

    /** The record with only its change to one id. The history has those of a large apply that the record left out. */
    private static AuditRecord about(String id, AuditRecord record, History history) {
        List<AuditRecord.Item> items =
                record.changes().stream().filter(item -> item.id().equals(id)).toList();
        if (items.isEmpty() && record.changeCount() > record.changes().size()) {
            items = history.of(id).stream()
                    .filter(revision -> revision.sequence() == record.sequence())
                    .map(revision -> new AuditRecord.Item(
                            id,
                            history.find(id, revision.versioned().version() - 1)
                                    .map(Revision::inForce)
                                    .orElse(null),
                            revision.inForce(),
                            ""))
                    .toList();
        }
        return new AuditRecord(record.sequence(), record.operation(), record.author(), record.changeCount(), items);
    }

    private static <T> Stream<T> rest(NavigableMap<String, T> table, String after) {
        return table.tailMap(after, false).values().stream();
    }

    private static <T> Page<T> page(Stream<T> values, int limit, ToLongFunction<T> size, Function<T, String> cursor) {
        Iterator<T> rest = values.iterator();
        List<T> items = Sizes.first(rest, limit, MAX_PAGE_BYTES, size);
        return new Page<>(items, rest.hasNext() ? cursor.apply(items.get(items.size() - 1)) : "");
    }
}
