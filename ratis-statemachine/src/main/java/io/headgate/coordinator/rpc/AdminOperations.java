package io.headgate.coordinator.rpc;

import static io.headgate.coordinator.rpc.Caller.Right.ADMINISTER;
import static io.headgate.coordinator.rpc.Caller.Right.EDIT;
import static io.headgate.coordinator.rpc.Caller.Right.IDENTIFY;
import static io.headgate.coordinator.rpc.Caller.Right.READ;
import static io.headgate.coordinator.rpc.Caller.checkedId;
import static io.headgate.coordinator.rpc.Caller.require;

import io.headgate.coordinator.raft.RaftNode;
import io.headgate.coordinator.raft.Term;
import io.headgate.core.Archive;
import io.headgate.core.Inspector;
import io.headgate.core.Ledger;
import io.headgate.model.access.Credential;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Move;
import io.headgate.model.policy.Policy;
import io.headgate.model.view.AuditQuery;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.Page;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminException.Kind;
import io.headgate.protocol.AdminRequests.Listing;
import io.headgate.protocol.AdminRequests.NewToken;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.AdminService.Nothing;
import io.headgate.protocol.LedgerQuery;
import io.headgate.protocol.Rpc;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What operators can ask of the leader, whatever carries the request. Failures are {@link AdminException}s. */
final class AdminOperations {
    /** One call, the right that it needs, and what the leader does for it. */
    record Operation<Q, A>(Rpc<Q, A> rpc, Caller.Right right, BiFunction<Caller, Q, CompletableFuture<A>> action) {
        /** It may also throw its {@link AdminException}. */
        CompletableFuture<A> run(RaftNode node, Term term, Credential credential, Q request) {
            return action.apply(new Caller(node, term, credential, right), request);
        }
    }

    @FunctionalInterface
    private interface Pages<T> {
        Page<T> of(Ledger ledger, String after, int limit);
    }

    static final List<Operation<?, ?>> ALL = List.of(
            new Operation<>(AdminService.APPLY_POLICIES, EDIT, PolicyOperations::apply),
            new Operation<>(AdminService.STAGE_POLICIES, EDIT, PolicyOperations::stage),
            new Operation<>(AdminService.ROLL_BACK, EDIT, PolicyOperations::rollBack),
            new Operation<>(AdminService.DELETE_POLICY, EDIT, PolicyOperations::delete),
            new Operation<>(AdminService.CANCEL_PENDING, EDIT, PolicyOperations::cancel),
            new Operation<>(AdminService.GET_POLICY, READ, PolicyOperations::get),
            new Operation<>(AdminService.GET_HISTORY, READ, PolicyOperations::history),
            new Operation<>(AdminService.GET_POLICY_STATUS, READ, PolicyOperations::status),
            new Operation<>(AdminService.GET_SHADOW_TALLY, READ, PolicyOperations::shadow),
            listing(AdminService.LIST_POLICIES, Archive::policies),
            listing(AdminService.LIST_PENDING, Archive::pending),
            new Operation<>(AdminService.READ_AUDIT, READ, AdminOperations::audit),
            new Operation<>(AdminService.ADD_BLOCK, ADMINISTER, BlockOperations::add),
            new Operation<>(AdminService.APPROVE_BLOCK, ADMINISTER, BlockOperations::approve),
            new Operation<>(AdminService.LIFT_BLOCK, ADMINISTER, BlockOperations::lift),
            listing(AdminService.LIST_BLOCKS, Archive::blocks),
            new Operation<>(AdminService.CREATE_TOKEN, ADMINISTER, AdminOperations::createToken),
            new Operation<>(AdminService.REVOKE_TOKEN, ADMINISTER, AdminOperations::revokeToken),
            listing(AdminService.LIST_TOKENS, Archive::tokens),
            new Operation<>(
                    AdminService.GET_IDENTITY,
                    IDENTIFY,
                    (caller, nothing) -> CompletableFuture.completedFuture(caller.identity)),
            new Operation<>(AdminService.SHOW_LEDGER, READ, AdminOperations::showLedger),
            new Operation<>(AdminService.VERIFY_LEDGER, READ, (caller, nothing) -> caller.read(Inspector::verify)),
            new Operation<>(AdminService.CLUSTER_STATUS, READ, ClusterOperations::status),
            new Operation<>(AdminService.COMPARE_REPLICAS, READ, ClusterOperations::compare),
            new Operation<>(AdminService.ADD_MEMBER, ADMINISTER, ClusterOperations::add),
            new Operation<>(AdminService.REMOVE_MEMBER, ADMINISTER, ClusterOperations::remove),
            new Operation<>(AdminService.TRANSFER_LEADER, ADMINISTER, ClusterOperations::transfer),
            new Operation<>(AdminService.BEGIN_BACKUP, ADMINISTER, ClusterOperations::beginBackup),
            new Operation<>(AdminService.READ_BACKUP, ADMINISTER, ClusterOperations::readBackup));

    private AdminOperations() {}

    @SuppressWarnings("unchecked") // An operation has the types of its call.
    static <Q, A> Operation<Q, A> of(Rpc<Q, A> rpc) {
        return (Operation<Q, A>)
                ALL.stream().filter(each -> each.rpc().equals(rpc)).findAny().orElseThrow();
    }

    private static <T> Operation<Listing, Page<T>> listing(Rpc<Listing, Page<T>> rpc, Pages<T> pages) {
        return new Operation<>(rpc, READ, (caller, listing) -> {
            checkLimit(listing.limit());
            return caller.read(ledger -> pages.of(ledger, listing.after(), listing.limit()));
        });
    }

    private static CompletableFuture<Page<AuditRecord>> audit(Caller caller, AuditQuery query) {
        checkLimit(query.limit());
        List<AuditRecord.Operation> known = List.of(AuditRecord.Operation.values());
        require(
                known.stream().anyMatch(query::includes),
                "the action must be policy, block, token, cluster or one of "
                        + known.stream().map(AuditRecord.Operation::spelling).collect(Collectors.joining(", ")));
        return caller.read(ledger -> Archive.audit(ledger, query));
    }

    private static CompletableFuture<Nothing> createToken(Caller caller, NewToken token) {
        return caller.change(ledger ->
                new Move.CreateToken(token.hash(), token.identity(), caller.author(token.reason(), Stream.empty())));
    }

    private static CompletableFuture<Nothing> revokeToken(Caller caller, Target target) {
        return caller.change(
                ledger -> new Move.RevokeToken(target.id(), caller.author(target.reason(), Stream.empty())));
    }

    private static CompletableFuture<LedgerView> showLedger(Caller caller, LedgerQuery query) {
        String policyId = query.policyId() == null ? null : checkedId(query.policyId());
        require(
                query.maxAccounts() >= 1 && query.maxAccounts() <= LedgerQuery.MAX_ACCOUNTS,
                "the number of accounts must be from 1 to " + LedgerQuery.MAX_ACCOUNTS);
        require(policyId != null || query.keyValues().isEmpty(), "a key needs a policy");
        if (policyId == null || query.keyValues().isEmpty()) {
            return readLedger(caller, policyId, OptionalLong.empty(), query);
        }
        return caller.read(ledger -> accountKey(ledger, policyId, query.keyValues()))
                .thenComposeAsync(key -> caller.term
                        .inquire(policyId, key)
                        .thenCompose(answered -> readLedger(caller, policyId, OptionalLong.of(key), query)));
    }

    private static CompletableFuture<LedgerView> readLedger(
            Caller caller, @Nullable String policyId, OptionalLong key, LedgerQuery query) {
        return caller.read(ledger -> {
            LedgerView view = caller.term.show(policyId, key, query.maxAccounts());
            // A deleted policy is still shown for as long as it has leases.
            if (policyId != null
                    && view.totalAccounts() == 0
                    && ledger.policy(policyId).isEmpty()) {
                throw PolicyOperations.noSuchPolicy(policyId);
            }
            return view;
        });
    }

    private static long accountKey(Ledger ledger, String policyId, List<String> values) {
        Policy policy = PolicyOperations.inForce(ledger, policyId).policy();
        try {
            return policy.accountKey(values, ledger.digest().orElseThrow());
        } catch (IllegalArgumentException e) {
            throw new AdminException(Kind.INVALID, "key: " + e.getMessage());
        }
    }

    private static void checkLimit(int limit) {
        require(limit >= 1 && limit <= Page.MAX_ITEMS, "the limit must be from 1 to " + Page.MAX_ITEMS);
    }
}
