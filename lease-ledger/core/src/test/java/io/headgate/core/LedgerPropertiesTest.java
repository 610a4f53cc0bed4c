package io.headgate.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.AccountId;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.access.Identity;
import io.headgate.model.access.Role;
import io.headgate.model.access.TokenHash;
import io.headgate.model.log.Author;
import io.headgate.model.log.Block;
import io.headgate.model.log.Draft;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Row;
import io.headgate.model.log.RowKey;
import io.headgate.model.log.Upload;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.stream.Heartbeat;
import io.headgate.model.stream.LeaseReturn;
import io.headgate.model.stream.ReturnTotals;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded runs of arbitrary moves, many of them wrong, such as a faulty leader might propose. */
class LedgerPropertiesTest {
    private static final List<Class<?>> RESTORE_ORDER = List.of(Row.class.getPermittedSubclasses());

    static LongStream seeds() {
        return LongStream.range(0, 60);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noMoveBreaksConservationAndARefusedOneChangesNothing(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Books books = new Books(Caps.DEFAULT);
        Map<RowKey, Row> rows = new HashMap<>();
        Set<Class<?>> applied = new HashSet<>();
        for (int step = 0; step < 1_000; step++) {
            books.now += random.nextLong(Books.SECOND / 2);
            books.ledger.apply(new Entry(books.term, books.now, books.now, List.of()), books.term);
            Map<RowKey, Row> before = Map.copyOf(save(books.ledger, rows));
            Move move = step % 10 == 0 ? anyOrder(books, random) : anyMove(books, random);

            if (books.apply(move) instanceof Outcome.Refused) {
                assertThat(save(books.ledger, rows)).as("after %s", move).isEqualTo(before);
            } else {
                applied.add(move.getClass());
            }

            assertThat(Inspector.verify(books.ledger).violations())
                    .as("after %s", move)
                    .isEmpty();
        }
        assertThat(applied).contains(Move.Grant.class, Move.Return.class, Move.Fork.class, Move.Renew.class);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void replicaRestoredFromRowsStaysEqualToOneThatNeverStopped(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Books books = new Books(Caps.DEFAULT);
        Map<RowKey, Row> rows = new HashMap<>();
        Map<RowKey, Row> replicaRows = new HashMap<>(save(books.ledger, rows));
        for (int restart = 0; restart < 20; restart++) {
            Ledger replica = new Ledger();
            replicaRows.values().stream()
                    .sorted(Comparator.<Row>comparingInt(row -> RESTORE_ORDER.indexOf(row.getClass()))
                            .thenComparingLong(row -> row instanceof Row.EventRow event
                                    ? event.sequence()
                                    : row.key() instanceof RowKey.OnShelf key ? key.number() : 0))
                    .forEach(replica::restore);
            for (int step = 0; step < 50; step++) {
                books.now += random.nextLong(Books.SECOND / 2);
                Entry entry = new Entry(
                        books.term, books.now, books.now, List.of(anyMove(books, random), anyOrder(books, random)));
                assertThat(replica.apply(entry, books.term)).isEqualTo(books.ledger.apply(entry, books.term));
                save(books.ledger, rows);
            }
            assertThat(save(replica, replicaRows)).isEqualTo(rows);
            books.term++;
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void poolNeverPaysOutMoreThanTheBurstAndTheRefill(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Books books = new Books(Caps.DEFAULT);
        long holder = books.join(1);
        long paidOut = 0;
        for (int step = 1; step < 500; step++) {
            books.now += random.nextLong(Books.SECOND / 10);
            books.apply(new Move.Renew(holder, new Heartbeat(step, books.now), 0));
            Share grant = anyShare(random);
            if (books.apply(new Move.Grant(Books.TEMPLATE, holder, grant)) instanceof Outcome.Applied) {
                paidOut += grant.tokens();
                books.apply(books.returnOf(Books.TEMPLATE, holder, new Share(grant.rate(), grant.burst(), 0)));
            }
            assertThat(paidOut).isLessThanOrEqualTo(100 * Units.MICROS_PER_TOKEN + books.now / 100);
        }
        assertThat(paidOut).isGreaterThan(200 * Units.MICROS_PER_TOKEN);
    }

    private static Map<RowKey, Row> save(Ledger ledger, Map<RowKey, Row> rows) {
        ledger.drainChanges(row -> rows.put(row.key(), row), rows::remove);
        return rows;
    }

    private static Move anyMove(Books books, SplittableRandom random) {
        Tables tables = books.ledger.tables;
        List<Long> holders = List.copyOf(tables.holders.keySet());
        long holder = holders.isEmpty() ? 0 : holders.get(random.nextInt(holders.size()));
        AccountId id = new AccountId("p", random.nextInt(4));
        Account account = tables.account(id);
        Lease lease = account == null ? null : account.leaseOf(holder);
        return switch (random.nextInt(24)) {
            case 0, 1 -> new Move.Join(random.nextInt(4), "us", "", 0);
            case 2 -> random.nextInt(4) == 0 ? new Move.Leave(holder) : new Move.Close(id);
            case 3 -> new Move.Expire(holder);
            case 4 -> new Move.Fork(id, "k");
            case 5 ->
                random.nextInt(6) == 0
                        ? new Move.DeletePolicy("p")
                        : Books.set(Books.policy(1 + random.nextInt(20), 1 + random.nextInt(200)));
            case 6, 7, 8, 9, 10, 11 ->
                new Move.Renew(
                        holder,
                        new Heartbeat(books.now, books.now - random.nextLong(5 * Books.SECOND)),
                        random.nextLong(300));
            case 12, 13, 14, 15, 16 ->
                lease == null
                        ? new Move.Return(
                                holder,
                                new LeaseReturn(id, random.nextInt(50), 1, ReturnTotals.NONE.plus(anyShare(random), 0)))
                        : compliantReturn(books, id, lease, random);
            default -> new Move.Grant(id, holder, anyShare(random));
        };
    }

    /** An operator's move, with ledger time for a wall clock. */
    private static Move anyOrder(Books books, SplittableRandom random) {
        long millis = books.now / 1_000_000;
        Author author = new Author("a" + random.nextInt(2), Author.Proof.TOKEN, "", millis);
        String id = "q" + random.nextInt(3);
        String blockId = Block.fullId(id);
        List<Draft> drafts = List.of(Orders.at(
                millis + random.nextLong(-5_000, 5_000),
                Orders.named(id, 1 + random.nextInt(3)).toBuilder()
                        .replaces(random.nextBoolean() ? List.of("p") : List.of())
                        .build()));
        return switch (random.nextInt(12)) {
            case 0 -> new Move.StagePolicies("u" + random.nextInt(4), 1, drafts, author);
            case 1 -> new Move.ApplyPolicies(new Upload("u" + random.nextInt(4), 1), List.of(), author);
            case 2 -> new Move.DeletePolicy(id, author);
            case 3 -> new Move.RollBack(id, random.nextInt(10), author);
            case 4 -> new Move.CancelPending(id, author);
            case 5 -> new Move.RunSchedule(millis);
            case 6 ->
                new Move.AddBlock(
                        Policy.of(blockId, "ip", Action.BLOCK).toBuilder()
                                .expiresAtMillis(millis + 9_000)
                                .build(),
                        random.nextBoolean(),
                        author);
            case 7 -> new Move.ApproveBlock(blockId, author);
            case 8 -> new Move.LiftBlock(blockId, author);
            case 9 -> new Move.CreateToken(TokenHash.of(id), new Identity(id, Role.CALLER, ""), author);
            case 10 -> new Move.RevokeToken(id, author);
            default -> new Move.ApplyPolicies(Upload.NONE, drafts, author);
        };
    }

    /** Of any size, even too large; but it confirms a lowering only if it gives back the whole lease. */
    private static Move compliantReturn(Books books, AccountId id, Lease lease, SplittableRandom random) {
        if (random.nextBoolean()) {
            return books.returnOf(
                    id, lease.holderId(), new Share(lease.rate(), lease.burst(), random.nextLong(lease.burst() + 1)));
        }
        return new Move.Return(
                lease.holderId(),
                new LeaseReturn(
                        id,
                        lease.id(),
                        lease.confirmedVersion(),
                        lease.returned().plus(anyShare(random), 0)));
    }

    private static Share anyShare(SplittableRandom random) {
        int burst = random.nextInt(40);
        return Books.share(random.nextInt(5), burst, random.nextInt(burst + 1));
    }
}
