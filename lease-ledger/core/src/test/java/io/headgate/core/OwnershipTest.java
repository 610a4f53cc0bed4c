package io.headgate.core;

import static io.headgate.core.Books.set;
import static io.headgate.core.Orders.ANN;
import static io.headgate.core.Orders.apply;
import static io.headgate.core.Orders.at;
import static io.headgate.core.Orders.named;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.access.Identity;
import io.headgate.model.access.Role;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Policy "p" has no owner, "theirs" has another, and "mine" and "granted" are the owner's. */
class OwnershipTest {
    private static final Identity OWNER = new Identity("ann", Role.OWNER, "search");
    private static final Policy GRANTED =
            owned("granted", 1).key(List.of("acme")).replaces(List.of("p")).build();

    private final Books books = new Books(Caps.DEFAULT);

    OwnershipTest() {
        books.apply(set(
                owned("mine", 1).build(),
                GRANTED,
                named("theirs", 1).toBuilder().owner("billing").build()));
    }

    @Test
    void anOwnerCreatesEditsRollsBackAndDeletesTheirOwn() {
        for (Move move : List.of(
                set(owned("mine", 2).build()),
                set(owned("new", 1)
                        .replaces(List.of("mine"))
                        .action(Action.SHADOW)
                        .build()),
                set(owned("granted", 9)
                        .key(List.of("acme"))
                        .replaces(List.of("p"))
                        .build()),
                new Move.RollBack("mine", 1, ANN),
                new Move.DeletePolicy("new"),
                new Move.DeletePolicy("mine"))) {
            assertThat(books.ledger.refusalOf(move, OWNER)).as("%s", move).isEmpty();
            books.apply(move);
        }
    }

    @Test
    void anOwnerCannotTouchTakeOverOrReplaceAnothers() {
        assertForbidden(
                set(named("theirs", 2).toBuilder().owner("billing").build()),
                set(owned("theirs", 1).build()),
                set(owned("p", 1).build()),
                set(owned("mine", 2).build(), owned("theirs", 1).build()),
                set(owned("mine", 1).replaces(List.of("theirs")).build()),
                set(GRANTED.toBuilder().key(List.of()).build()),
                new Move.StagePolicies("u", 1, List.of(at(0, owned("theirs", 1).build())), ANN),
                new Move.RollBack("theirs", 1, ANN),
                new Move.DeletePolicy("theirs"));
    }

    @Test
    void anOwnerCannotGiveAwayExemptOrBlock() {
        assertForbidden(
                set(named("mine", 1).toBuilder().owner("billing").build()),
                set(named("new", 1)),
                set(Policy.of("new", "tenant", Action.EXEMPT).toBuilder()
                        .owner("search")
                        .build()),
                set(Policy.of("mine", "tenant", Action.BLOCK).toBuilder()
                        .owner("search")
                        .build()),
                new Move.LiftBlock("block:1", ANN));
    }

    @Test
    void aDeletedOrPendingPolicyIsStillAnothers() {
        books.apply(new Move.DeletePolicy("theirs"));
        books.apply(apply(at(5_000, named("soon", 1)), at(5_000, named("mine", 7))));

        assertForbidden(
                set(owned("theirs", 1).build()),
                set(owned("soon", 1).build()),
                new Move.CancelPending("soon", ANN),
                new Move.CancelPending("mine", ANN));
    }

    @Test
    void aRollbackCannotRegainAPolicyOrBringBackAnExemption() {
        books.apply(set(Policy.of("once", "tenant", Action.EXEMPT).toBuilder()
                .owner("search")
                .build()));
        books.apply(set(owned("once", 1).build(), named("mine", 1)));

        assertForbidden(new Move.RollBack("mine", 1, ANN), new Move.RollBack("once", 1, ANN));
    }

    @Test
    void anOwnerCannotLeaveAReplacementWaitingForWhoeverTakesTheIdNext() {
        books.apply(set(owned("trap", 1).replaces(List.of("mine")).build()));

        assertForbidden(new Move.DeletePolicy("mine"));
    }

    private void assertForbidden(Move... moves) {
        assertThat(moves)
                .allSatisfy(
                        move -> assertThat(books.ledger.refusalOf(move, OWNER).map(Outcome.Refused::cause))
                                .contains(Cause.FORBIDDEN));
    }

    private static PolicyBuilder owned(String id, long burst) {
        return named(id, burst).toBuilder().owner("search");
    }
}
