package io.headgate.core;

import static io.headgate.core.Books.set;
import static io.headgate.core.Orders.ANN;
import static io.headgate.core.Orders.audit;
import static io.headgate.core.Orders.by;
import static io.headgate.core.Orders.events;
import static io.headgate.core.Orders.named;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.access.Identity;
import io.headgate.model.access.Role;
import io.headgate.model.access.TokenHash;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.AuditRecord.Operation;
import io.headgate.model.log.Author;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.stream.Event;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BlocksAndTokensTest {
    private static final Policy BLOCK = Policy.of("block:1", "tenant", Action.BLOCK).toBuilder()
            .key(List.of("acme"))
            .expiresAtMillis(9_000)
            .build();
    private static final TokenHash HASH = TokenHash.of("secret");
    private static final Identity CALLER = new Identity("gateway", Role.CALLER, "");

    private final Books books = new Books(Caps.DEFAULT);
    private final Ledger ledger = books.ledger;

    @Test
    void aBlockWaitsForASecondNamedAdminAndThenExpires() {
        books.apply(new Move.AddBlock(BLOCK, true, ANN));
        assertThat(books.refusal(new Move.ApproveBlock("block:1", ANN))).isEqualTo(Cause.FORBIDDEN);
        assertThat(books.refusal(
                        new Move.ApproveBlock("block:1", new Author("anonymous", Author.Proof.TRUSTED_NETWORK, "", 0))))
                .isEqualTo(Cause.FORBIDDEN);
        assertThat(ledger.policy("block:1")).isEmpty();

        books.apply(new Move.ApproveBlock("block:1", by("bob")));
        books.apply(new Move.RunSchedule(8_999));
        assertThat(ledger.policy("block:1")).isPresent();

        books.apply(new Move.RunSchedule(9_000));
        assertThat(ledger.policy("block:1")).isEmpty();
        assertThat(audit(ledger, "block:1"))
                .extracting(AuditRecord::operation)
                .containsExactly(Operation.BLOCK_EXPIRE, Operation.BLOCK_APPROVE, Operation.BLOCK_ADD);
    }

    @Test
    void aBlockIsNoPolicyToThePolicyCommandsAndNeedsNoRoomAmongThem() {
        Books full = new Books(new Caps(1, 10, 10, 10, 10));
        assertThat(full.refusal(new Move.AddBlock(BLOCK, false, ANN))).isNull();
        books.apply(new Move.AddBlock(BLOCK, false, ANN));

        assertThat(books.refusal(set(named("block:2", 1)))).isEqualTo(Cause.INVALID);
        assertThat(books.refusal(set(
                        named("q", 1).toBuilder().replaces(List.of("block:1")).build())))
                .isEqualTo(Cause.INVALID);
        assertThat(books.refusal(new Move.DeletePolicy("block:1"))).isEqualTo(Cause.UNKNOWN);
        assertThat(Archive.policies(ledger, "", 10).items()).hasSize(1);
    }

    @Test
    void retriesAddNoSecondBlockOrToken() {
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThat(books.refusal(new Move.AddBlock(
                            BLOCK.toBuilder().expiresAtMillis(9_000 + attempt).build(), false, ANN)))
                    .isNull();
            assertThat(books.refusal(new Move.CreateToken(HASH, CALLER, ANN))).isNull();
        }

        assertThat(audit(ledger, "")).hasSize(3);
        assertThat(books.refusal(new Move.CreateToken(TokenHash.of("other"), CALLER, ANN)))
                .isEqualTo(Cause.REPEATED);
    }

    @Test
    void blocksAndTokensStopAtTheirCaps() {
        IntStream.range(0, Blocks.MAX_BLOCKS)
                .forEach(i -> books.apply(new Move.AddBlock(Policy.of("block:x" + i, "ip", Action.BLOCK), true, ANN)));
        IntStream.range(0, Tokens.MAX_TOKENS)
                .forEach(i -> books.apply(
                        new Move.CreateToken(TokenHash.of("t" + i), new Identity("t" + i, Role.VIEWER, ""), ANN)));

        assertThat(books.refusal(new Move.AddBlock(BLOCK, false, ANN))).isEqualTo(Cause.FULL);
        assertThat(books.refusal(new Move.CreateToken(HASH, CALLER, ANN))).isEqualTo(Cause.FULL);
    }

    @Test
    void holdersAndJoinersHearOfCallersTokensAndOfNoOthers() {
        long early = books.join(1);
        books.apply(new Move.CreateToken(HASH, CALLER, ANN));
        books.apply(new Move.CreateToken(TokenHash.of("root"), new Identity("root", Role.ADMIN, ""), ANN));
        long late = books.join(2);
        books.apply(new Move.RevokeToken("gateway", ANN));

        for (long holder : List.of(early, late)) {
            assertThat(events(books, holder, Event.CallersChanged.class))
                    .containsExactly(
                            new Event.CallersChanged(List.of(HASH), List.of()),
                            new Event.CallersChanged(List.of(), List.of(HASH)));
        }
        assertThat(ledger.identityOf(HASH)).isEmpty();
    }

    @Test
    void aTokenHasASubjectOnlyIfItsRoleNeedsOne() {
        assertThat(List.of(
                        new Identity("a", Role.OWNER, ""),
                        new Identity("a", Role.AGENT, "u s"),
                        new Identity("a", Role.ADMIN, "us"),
                        new Identity("anonymous", Role.ADMIN, ""),
                        new Identity("a\n", Role.ADMIN, "")))
                .allSatisfy(identity -> assertThat(books.refusal(new Move.CreateToken(HASH, identity, ANN)))
                        .isEqualTo(Cause.INVALID));
    }
}
