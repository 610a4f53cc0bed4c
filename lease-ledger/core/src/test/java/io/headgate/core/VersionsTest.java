package io.headgate.core;

import static io.headgate.core.Books.SECOND;
import static io.headgate.core.Books.TEMPLATE;
import static io.headgate.core.Books.policy;
import static io.headgate.core.Books.set;
import static io.headgate.core.Books.share;
import static io.headgate.core.Orders.ANN;
import static io.headgate.core.Orders.apply;
import static io.headgate.core.Orders.at;
import static io.headgate.core.Orders.audit;
import static io.headgate.core.Orders.by;
import static io.headgate.core.Orders.events;
import static io.headgate.core.Orders.named;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.ClusterIdentity;
import io.headgate.model.KeyDigest;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.AuditRecord.Operation;
import io.headgate.model.log.Author;
import io.headgate.model.log.Draft;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Outcome.Change;
import io.headgate.model.log.Outcome.PolicyResult;
import io.headgate.model.log.Revision;
import io.headgate.model.log.Upload;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rollout;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.Heartbeat;
import io.headgate.model.view.PolicyStatus;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VersionsTest {
    private final Books books = new Books(Caps.DEFAULT);
    private final Ledger ledger = books.ledger;

    @Test
    void numbersGoOnAfterAPurgeAndARollbackUndoesADeletion() {
        books.apply(set(policy(20, 200)));
        books.apply(new Move.DeletePolicy("p", ANN));
        assertThat(ledger.policyCount()).isZero();

        assertThat(books.refusal(new Move.ApplyPolicies(List.of(new PolicyVersion(policy(1, 1), 2)))))
                .isEqualTo(Cause.STALE_VERSION);
        assertThat(books.refusal(new Move.RollBack("p", 3, ANN))).isEqualTo(Cause.INVALID);
        assertThat(books.refusal(new Move.RollBack("p", 9, ANN))).isEqualTo(Cause.UNKNOWN);
        books.apply(new Move.RollBack("p", 1, ANN));

        assertThat(ledger.policy("p")).contains(new PolicyVersion(policy(10, 100), 4));
        assertThat(Archive.history(ledger, "p").orElseThrow().revisions())
                .extracting(Revision::kind)
                .containsExactly(
                        Revision.Kind.ROLLED_BACK, Revision.Kind.DELETED, Revision.Kind.UPDATED, Revision.Kind.CREATED);
    }

    @Test
    void theAuditLogHasBeforeAndAfterAndNothingForAnApplyThatChangedNothing() {
        books.apply(apply(at(0, policy(20, 200))));
        books.apply(apply(at(0, policy(20, 200))));

        assertThat(audit(ledger, ""))
                .hasSize(2)
                .first()
                .isEqualTo(new AuditRecord(
                        2,
                        Operation.POLICY_APPLY,
                        ANN,
                        1,
                        List.of(new AuditRecord.Item(
                                "p",
                                new PolicyVersion(policy(10, 100), 1),
                                new PolicyVersion(policy(20, 200), 2),
                                ""))));
    }

    @Test
    void historyAndAuditDropTheirOldestAtTheirCaps() {
        for (int i = 0; i < AuditLog.MAX_RECORDS; i++) {
            books.apply(apply(at(0, i % 2 == 0 ? policy(1, 1) : policy(2, 2))));
        }

        assertThat(ledger.tables.audit.records).hasSize(AuditLog.MAX_RECORDS).doesNotContainKey(1L);
        assertThat(ledger.tables.history.of("p")).hasSize(History.MAX_VERSIONS_PER_POLICY);
        assertThat(ledger.tables.history.lastVersion("p")).isEqualTo(AuditLog.MAX_RECORDS + 1);
    }

    @Test
    void bulkyHistoryGivesWayButNeverAVersionInForce() {
        Map<String, List<String>> bulk = Map.of("plan", Collections.nCopies(200, "x".repeat(8_000)));
        for (int i = 0; i < 40; i++) {
            books.apply(set(named("big" + i, 1).toBuilder().match(bulk).build()));
            books.apply(new Move.DeletePolicy("big" + i));
        }

        assertThat(Archive.history(ledger, "big0")).isEmpty();
        assertThat(ledger.tables.history.of("big39")).hasSize(2);
        assertThat(ledger.tables.history.of("p")).hasSize(1);
        assertThat(ledger.tables.audit.records).doesNotContainKey(1L);
    }

    @Test
    void aPendingVersionTakesEffectAtItsTimeInItsAuthorsName() {
        Move later = apply(at(5_000, policy(20, 200)), at(5_000, named("q", 1)));
        books.apply(later);
        assertThat(books.apply(later))
                .isEqualTo(new Outcome.PoliciesApplied(List.of(
                        new PolicyResult("p", 1, Change.UNCHANGED), new PolicyResult("q", 0, Change.UNCHANGED))));

        books.apply(new Move.RunSchedule(4_999));
        assertThat(ledger.policies()).containsExactly(new PolicyVersion(policy(10, 100), 1));

        books.apply(new Move.RunSchedule(5_000));
        assertThat(ledger.policies())
                .containsExactly(new PolicyVersion(policy(20, 200), 2), new PolicyVersion(named("q", 1), 1));
        assertThat(audit(ledger, "q").get(0).author())
                .isEqualTo(new Author("ann", Author.Proof.SCHEDULE, "because", 5_000));
        assertThat(ledger.control.isDue(Long.MAX_VALUE - 1)).isFalse();
    }

    @Test
    void aChangeMadeNowCancelsThePendingVersionAndWarnsOfIt() {
        books.apply(apply(at(5_000, policy(20, 200))));
        Move incident = apply(at(0, policy(1, 1)));

        assertThat(ledger.preview(incident).warnings())
                .singleElement()
                .asString()
                .contains("pending for 1970-01-01T00:00:05Z");
        books.apply(incident);
        books.apply(new Move.RunSchedule(9_000));

        assertThat(ledger.policy("p")).contains(new PolicyVersion(policy(1, 1), 2));
    }

    @Test
    void aPendingChangeThatNoLongerFitsIsDroppedWholeAndAudited() {
        books.apply(apply(
                at(5_000, named("q", 1).toBuilder().replaces(List.of("p")).build()), at(5_000, named("r", 1))));
        books.apply(new Move.DeletePolicy("p"));

        books.apply(new Move.RunSchedule(5_000));

        assertThat(ledger.policies()).isEmpty();
        assertThat(Archive.pending(ledger, "", 10).items()).isEmpty();
        assertThat(audit(ledger, "r").get(0).author().reason()).contains("replaces 'p', which does not exist");
    }

    @Test
    void aPolicyCannotReplaceOneThatTakesEffectAfterIt() {
        Policy override = named("q", 1).toBuilder().replaces(List.of("r")).build();

        assertThat(books.refusal(apply(at(0, override), at(5_000, named("r", 1)))))
                .isEqualTo(Cause.INVALID);
        assertThat(books.refusal(apply(at(4_000, override), at(5_000, named("r", 1)))))
                .isEqualTo(Cause.INVALID);
    }

    @Test
    void aRolloutIsWarnedOfOnlyIfItLeavesKeysWithNoLimit() {
        Rollout tenth = new Rollout(List.of(), 1_000);
        Policy inPlace = policy(5, 50).toBuilder().rollout(tenth).build();
        Policy beside =
                named("q", 50).toBuilder().rollout(tenth).replaces(List.of("p")).build();

        assertThat(ledger.preview(set(inPlace)).warnings())
                .singleElement()
                .asString()
                .contains("'p'", "no limit");
        assertThat(ledger.preview(set(beside)).warnings()).isEmpty();
    }

    @Test
    void anUploadIsAllOrNothingAndReachesHoldersInSeveralEvents() {
        long early = books.join(1);
        List<Draft> many = IntStream.range(0, 10_000)
                .mapToObj(i -> at(0, named("o" + i, 1)))
                .toList();
        books.apply(new Move.StagePolicies("u", 1, many.subList(0, 5_000), ANN));
        Upload upload = new Upload("u", 2);
        assertThat(books.refusal(new Move.ApplyPolicies(upload, List.of(), ANN)))
                .isEqualTo(Cause.NOT_NOW);
        books.apply(new Move.StagePolicies("u", 2, many.subList(5_000, 10_000), ANN));

        assertThat(books.refusal(new Move.ApplyPolicies(upload, List.of(), by("bob"))))
                .isEqualTo(Cause.NOT_NOW);
        assertThat(books.refusal(new Move.ApplyPolicies(upload, many.subList(0, 1), ANN)))
                .isEqualTo(Cause.INVALID);
        assertThat(ledger.policyCount()).isOne();
        books.apply(new Move.ApplyPolicies(upload, List.of(), ANN));

        for (long holder : List.of(early, books.join(2))) {
            List<Event.PoliciesSet> events = events(books, holder, Event.PoliciesSet.class);
            assertThat(events.stream()
                            .mapToInt(event -> event.policies().size())
                            .sum())
                    .isEqualTo(10_001);
            assertThat(events).allSatisfy(event -> assertThat(Sizes.of(event)).isLessThan(2 << 20));
        }
        assertThat(audit(ledger, "").get(0).changes()).hasSize(AuditLog.MAX_ITEMS);
        assertThat(audit(ledger, "o9999").get(0).changes())
                .containsExactly(new AuditRecord.Item("o9999", null, new PolicyVersion(named("o9999", 1), 1), ""));
    }

    @Test
    void anUploadGivesWayToItsAuthorsNewerOnesAndExpires() {
        for (int i = 0; i <= Uploads.MAX_PER_AUTHOR; i++) {
            books.now += SECOND;
            books.apply(new Move.StagePolicies("u" + i, 1, List.of(at(0, named("q", 1))), ANN));
        }
        assertThat(ledger.tables.uploads.staged("ann", new Upload("u0", 1))).isEmpty();
        assertThat(ledger.tables.uploads.staged("ann", new Upload("u1", 1))).hasSize(1);

        books.now += Uploads.KEPT_NANOS;
        books.apply(new Move.RunSchedule(0));
        assertThat(ledger.tables.uploads.staged("ann", new Upload("u2", 1))).isEmpty();
    }

    @Test
    void aLoweringTakesHoldWhenEachLeaseHasConfirmedItOrExpired() {
        long heard = books.join(1);
        long cutOff = books.join(2);
        for (long holder : List.of(heard, cutOff)) {
            books.apply(new Move.Grant(TEMPLATE, holder, share(5, 50, 50)));
            acknowledge(holder);
        }
        books.apply(set(policy(2, 20)));
        books.apply(books.returnOf(TEMPLATE, heard, share(4, 40, 0)));

        PolicyStatus status = Spread.of(ledger.tables, "p", holder -> true).orElseThrow();
        assertThat(status.agents()).extracting(PolicyStatus.AtAgent::version).containsExactly(2L, 1L);
        assertThat(status.agents()).extracting(PolicyStatus.AtAgent::aboveLimit).containsExactly(false, true);
        assertThat(status.loweringHoldsWithinNanos()).hasValue(Policy.DEFAULT_LEASE_DURATION.toNanos());

        books.now += 11 * SECOND;
        books.apply(new Move.Expire(cutOff));
        assertThat(Spread.of(ledger.tables, "p", holder -> true).orElseThrow().loweringHasTakenHold())
                .isTrue();
    }

    @Test
    void aShortenedLeaseBindsOnlyTheHoldersThatMayNotHaveHeard() {
        books.apply(set(
                policy(10, 100).toBuilder().leaseDuration(Duration.ofHours(1)).build()));
        long cutOff = books.join(1);
        books.apply(new Move.Grant(TEMPLATE, cutOff, share(1, 10, 10)));
        books.apply(set(policy(10, 100)));
        books.now += 60 * SECOND;
        long late = books.join(2);
        books.apply(new Move.Grant(TEMPLATE, late, share(1, 10, 10)));

        books.now += 11 * SECOND;

        assertThat(books.refusal(new Move.Expire(late))).isNull();
        assertThat(books.refusal(new Move.Expire(cutOff))).isEqualTo(Cause.NOT_NOW);
    }

    @Test
    void aLeaderHoldsOnlySoManyReads() {
        Leader leader = new Leader(ledger, 1, new ClusterIdentity(1, new KeyDigest(2, 3)), 0);

        assertThat(IntStream.range(0, 1_000)
                        .filter(i -> leader.barrier(() -> {}))
                        .count())
                .isEqualTo(Leader.MAX_QUEUED_REQUESTS);
    }

    private void acknowledge(long holder) {
        books.now++;
        books.apply(new Move.Renew(holder, new Heartbeat(books.now, books.now), Long.MAX_VALUE));
    }
}
