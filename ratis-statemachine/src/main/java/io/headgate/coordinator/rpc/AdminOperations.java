package io.headgate.coordinator.rpc;

import io.headgate.coordinator.raft.RaftNode;
import io.headgate.coordinator.raft.Term;
import io.headgate.core.Inspector;
import io.headgate.core.Ledger;
import io.headgate.model.access.Credential;
import io.headgate.model.access.Role;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.Verification;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminException.Kind;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.AdminService.Nothing;
import io.headgate.protocol.ClusterStatus;
import io.headgate.protocol.LedgerQuery;
import io.headgate.protocol.Rpc;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** What operators can ask of the leader, whatever carries the request. Failures are {@link AdminException}s. */
final class AdminOperations {
    private static final int MAX_ID_CHARS = 128;

    /** One call, and what the leader does for it. */
    record Operation<Q, A>(Rpc<Q, A> rpc, BiFunction<AdminOperations, Q, CompletableFuture<A>> action) {
        /** It may also throw its {@link AdminException}. */
        CompletableFuture<A> run(RaftNode node, Term term, Credential credential, Q request) {
            return action.apply(new AdminOperations(node, term, credential), request);
        }
    }

    static final List<Operation<?, ?>> ALL = List.of(
            new Operation<>(AdminService.APPLY_POLICIES, AdminOperations::applyPolicies),
            new Operation<>(AdminService.LIST_POLICIES, (operations, nothing) -> operations.listPolicies()),
            new Operation<>(AdminService.GET_POLICY, AdminOperations::getPolicy),
            new Operation<>(AdminService.DELETE_POLICY, AdminOperations::deletePolicy),
            new Operation<>(AdminService.SHOW_LEDGER, AdminOperations::showLedger),
            new Operation<>(AdminService.VERIFY_LEDGER, (operations, nothing) -> operations.verifyLedger()),
            new Operation<>(AdminService.CLUSTER_STATUS, (operations, nothing) -> operations.clusterStatus()));

    private final RaftNode node;
    private final Term term;

    private AdminOperations(RaftNode node, Term term, Credential credential) {
        this.node = node;
        this.term = term;
        if (term.identify(credential)
                .filter(identity -> identity.role() == Role.ADMIN)
                .isEmpty()) {
            throw new AdminException(Kind.UNAUTHENTICATED, "this needs an admin's token or certificate");
        }
    }

    @SuppressWarnings("unchecked") // An operation has the types of its call.
    static <Q, A> Operation<Q, A> of(Rpc<Q, A> rpc) {
        return (Operation<Q, A>)
                ALL.stream().filter(each -> each.rpc().equals(rpc)).findAny().orElseThrow();
    }

    CompletableFuture<List<Outcome.PolicyResult>> applyPolicies(List<PolicyVersion> policies) {
        AdminService.checkSize(policies);
        return change(new Move.ApplyPolicies(policies))
                .thenApply(outcome -> ((Outcome.PoliciesApplied) outcome).results());
    }

    CompletableFuture<Nothing> deletePolicy(String id) {
        return change(new Move.DeletePolicy(checkedId(id))).thenApply(outcome -> new Nothing());
    }

    CompletableFuture<List<PolicyVersion>> listPolicies() {
        return term.read(Ledger::policies);
    }

    CompletableFuture<PolicyVersion> getPolicy(String id) {
        checkedId(id);
        return term.read(ledger -> policy(ledger, id));
    }

    CompletableFuture<LedgerView> showLedger(LedgerQuery query) {
        String policyId = query.policyId() == null ? null : checkedId(query.policyId());
        if (query.maxAccounts() < 1 || query.maxAccounts() > LedgerQuery.MAX_ACCOUNTS) {
            throw new AdminException(
                    Kind.INVALID, "the number of accounts must be from 1 to " + LedgerQuery.MAX_ACCOUNTS);
        }
        if (policyId == null && !query.keyValues().isEmpty()) {
            throw new AdminException(Kind.INVALID, "a key needs a policy");
        }
        return term.read(ledger -> {
            OptionalLong key = policyId == null || query.keyValues().isEmpty()
                    ? OptionalLong.empty()
                    : OptionalLong.of(accountKey(ledger, policyId, query.keyValues()));
            LedgerView view = Inspector.show(ledger, policyId, key, query.maxAccounts());
            // A deleted policy is still shown for as long as it has leases.
            if (policyId != null && view.totalAccounts() == 0) {
                throw noSuchPolicy(policyId);
            }
            return view;
        });
    }

    CompletableFuture<Verification> verifyLedger() {
        return term.read(Inspector::verify);
    }

    CompletableFuture<ClusterStatus> clusterStatus() {
        return term.read(ledger -> new ClusterStatus(node.id(), term.epoch(), node.members(), term.agents()));
    }

    private CompletableFuture<Outcome> change(Move move) {
        return term.submit(move).thenApply(outcome -> {
            if (outcome instanceof Outcome.Refused refused) {
                throw new AdminException(kindOf(refused.cause()), refused.detail());
            }
            return outcome;
        });
    }

    private static Kind kindOf(Outcome.Cause cause) {
        return switch (cause) {
            case UNKNOWN -> Kind.NOT_FOUND;
            case STALE_VERSION, NOT_NOW, REPEATED -> Kind.CONFLICT;
            case INVALID, FULL, OVERSUBSCRIBED -> Kind.INVALID;
            case STALE_EPOCH -> Kind.UNAVAILABLE;
        };
    }

    private static long accountKey(Ledger ledger, String policyId, List<String> values) {
        Policy policy = policy(ledger, policyId).policy();
        try {
            return policy.accountKey(values, ledger.digest().orElseThrow());
        } catch (IllegalArgumentException e) {
            throw new AdminException(Kind.INVALID, "key: " + e.getMessage());
        }
    }

    private static PolicyVersion policy(Ledger ledger, String id) {
        return ledger.policy(id).orElseThrow(() -> noSuchPolicy(id));
    }

    /** An id is repeated in errors, and a deletion puts it in the log, so it must not be as long as a request. */
    private static String checkedId(String id) {
        if (id.length() > MAX_ID_CHARS) {
            throw new AdminException(Kind.INVALID, "a policy id has at most " + MAX_ID_CHARS + " characters");
        }
        return id;
    }

    private static AdminException noSuchPolicy(String id) {
        return new AdminException(Kind.NOT_FOUND, "there is no policy '" + id + "'");
    }
}
