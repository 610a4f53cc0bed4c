package io.headgate.coordinator.rpc;

import static io.headgate.coordinator.rpc.Caller.checkedId;
import static io.headgate.coordinator.rpc.Caller.require;

import io.headgate.core.Archive;
import io.headgate.core.Ledger;
import io.headgate.model.log.Author;
import io.headgate.model.log.Block;
import io.headgate.model.log.Draft;
import io.headgate.model.log.Move;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.policyfile.Lookalikes;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminException.Kind;
import io.headgate.protocol.AdminRequests.NewBlock;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.AdminService.Nothing;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The admin operations on emergency blocks. An id may be given without its prefix. */
final class BlockOperations {
    private BlockOperations() {}

    static CompletableFuture<Block> add(Caller caller, NewBlock request) {
        Policy given = request.policy();
        require(!request.reason().isBlank(), "a block needs a reason");
        require(
                !given.key().isEmpty() || !given.match().isEmpty(),
                "a block needs a value to match; to refuse every request, apply a policy with action: block");
        require(given.action() == Action.BLOCK, "a block's policy must block");
        AdminService.checkSize(List.of(new Draft(new PolicyVersion(given, 0), 0)));
        Policy stored = caller.term.redactor().policy(given);
        Author author = caller.author(request.reason(), Stream.of(stored));
        Policy policy = stored.toBuilder()
                .expiresAtMillis(request.lifetimeMillis() == 0 ? 0 : author.atMillis() + request.lifetimeMillis())
                .build();
        return caller.change(
                ledger -> {
                    attributesOf(policy).forEach(name -> refuseIfMisspelt(name, ledger));
                    return new Move.AddBlock(policy, request.needsApproval(), author);
                },
                ledger -> standing(ledger, policy.id()));
    }

    static CompletableFuture<Block> approve(Caller caller, Target target) {
        String id = idOf(target);
        return caller.change(
                ledger -> new Move.ApproveBlock(id, author(caller, ledger, target)), ledger -> standing(ledger, id));
    }

    static CompletableFuture<Nothing> lift(Caller caller, Target target) {
        String id = idOf(target);
        return caller.change(ledger -> new Move.LiftBlock(id, author(caller, ledger, target)));
    }

    /** Such a block would match nothing, and put a credential in the log as it was written. */
    private static void refuseIfMisspelt(String name, Ledger ledger) {
        require(
                Lookalikes.builtInLike(name).isEmpty()
                        || ledger.policies().stream()
                                .flatMap(each -> attributesOf(each.policy()))
                                .anyMatch(name::equals),
                name
                        + " looks like a built-in attribute, and no policy uses it; did you mean tenant, credential, user, ip or route?");
    }

    private static Stream<String> attributesOf(Policy policy) {
        return Stream.concat(policy.scope().stream(), policy.match().keySet().stream());
    }

    private static Block standing(Ledger ledger, String id) {
        return Archive.block(ledger, id)
                .orElseThrow(() -> new AdminException(Kind.CONFLICT, id + " has expired already"));
    }

    private static Author author(Caller caller, Ledger ledger, Target target) {
        return caller.author(
                target.reason(), Archive.block(ledger, idOf(target)).stream().map(Block::policy));
    }

    private static String idOf(Target target) {
        return Block.fullId(checkedId(target.id()));
    }
}
