package io.headgate.coordinator.raft;

import static io.headgate.coordinator.Fixtures.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.core.Ledger;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Move;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** When a leader may run, with the test in the place of Ratis. */
@Timeout(60)
class ReplicaTest {
    private final AtomicLong leadingTerm = new AtomicLong(1);
    private final Replica replica = new Replica(leadingTerm::get, new LedgerMetrics(new SimpleMeterRegistry()));

    @Test
    void aLeaderStartsOnlyOnceItsOwnFenceIsApplied() throws InterruptedException {
        Replica.Proposal fence = replica.awaitProposal();
        replica.apply(null, 1, Replica.NONE);
        assertThat(replica.term()).isNull();

        commit(fence);

        assertThat(replica.term().epoch()).isEqualTo(1);
    }

    @Test
    void aStalledCommitEndsTheTermThoughRatisStillCallsThisNodeLeader() throws InterruptedException {
        Term term = lead();
        CompletableFuture<Integer> read = term.read(Ledger::policyCount);
        Replica.Proposal stalled = replica.awaitProposal();

        eventually().until(() -> {
            replica.check();
            return replica.term() == null;
        });

        assertThatThrownBy(read::join).hasMessageContaining("cannot reach a majority");
        assertThat(replica.seesCommitsIn(1))
                .as("what a follower's readiness rests on")
                .isFalse();
        commit(stalled);
        assertThat(replica.term()).isNull();
        assertThat(lead()).isNotSameAs(term);
    }

    @Test
    void anEntryThatFailedAndIsAppliedAfterAllReachesTheLedgerBeforeTheNextLeader() throws InterruptedException {
        lead();
        Replica.Proposal founding = replica.awaitProposal();
        replica.failed(founding);
        Replica.Proposal fence = replica.awaitProposal();

        commit(founding);
        assertThat(replica.term()).isNull();
        commit(fence);

        assertThat(replica.awaitProposal().entry().moves()).doesNotHaveAnyElementsOfTypes(Move.Found.class);
    }

    @Test
    void anotherLeadersEntryEndsTheTermAtOnce() throws InterruptedException {
        CompletableFuture<Integer> read = lead().read(Ledger::policyCount);

        replica.apply(new Entry(2, 0, 0, List.of()), 2, Replica.NONE);

        assertThat(replica.term()).isNull();
        assertThatThrownBy(read::join).hasMessageContaining("another leader");
    }

    @Test
    void aFenceThatCommitsUnderTheNextLeaderStartsNothing() throws InterruptedException {
        Replica.Proposal fence = replica.awaitProposal();
        leadingTerm.set(Replica.NONE);

        commit(fence);

        assertThat(replica.term()).isNull();
    }

    private Term lead() throws InterruptedException {
        Replica.Proposal fence = replica.awaitProposal();
        assertThat(fence.entry()).isNull();
        commit(fence);
        return Objects.requireNonNull(replica.term());
    }

    private void commit(Replica.Proposal proposal) {
        replica.apply(proposal.entry(), proposal.raftTerm(), proposal.callId());
    }
}
