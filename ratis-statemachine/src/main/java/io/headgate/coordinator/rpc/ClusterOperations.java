package io.headgate.coordinator.rpc;

import io.headgate.coordinator.CoordinatorConfig;
import io.headgate.coordinator.raft.MemberChanges;
import io.headgate.core.Archive;
import io.headgate.model.Endpoint;
import io.headgate.model.log.AuditRecord.Operation;
import io.headgate.model.log.Author;
import io.headgate.model.log.Move;
import io.headgate.model.view.AuditQuery;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminException.Kind;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.AdminService.Nothing;
import io.headgate.protocol.ClusterCalls.BackupCursor;
import io.headgate.protocol.ClusterCalls.BackupHead;
import io.headgate.protocol.ClusterCalls.BackupPage;
import io.headgate.protocol.ClusterCalls.Comparison;
import io.headgate.protocol.ClusterCalls.Membership;
import io.headgate.protocol.ClusterCalls.NewMember;
import io.headgate.protocol.ClusterCalls.Transfer;
import io.headgate.protocol.ClusterStatus;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** What operators can ask about the coordinators themselves. */
final class ClusterOperations {
    private static final int MAX_ADDRESS_CHARS = 260;

    private ClusterOperations() {}

    static CompletableFuture<ClusterStatus> status(Caller caller, Nothing nothing) {
        return caller.read(ledger -> new ClusterStatus(
                caller.node.id(),
                caller.term.epoch(),
                caller.node.members(),
                caller.term.agents(),
                ledger.holdNanos()));
    }

    static CompletableFuture<Membership> add(Caller caller, NewMember member) {
        String id = parsed(member.id(), CoordinatorConfig::checkedId);
        Caller.require(
                member.address().length() <= MAX_ADDRESS_CHARS,
                "an address has at most " + MAX_ADDRESS_CHARS + " characters");
        Endpoint address = parsed(member.address(), Endpoint::parse);
        MemberChanges.Audit audit = audit(caller, member.reason());
        return caller.node.changeMembers(changes -> {
            caller
                    .read(ledger -> Archive.audit(
                            ledger, new AuditQuery(0, 1, "", Operation.CLUSTER_REMOVE.spelling(), id, 0, 0)))
                    .join()
                    .items()
                    .stream()
                    .map(removal -> removal.changes().get(0).note())
                    .filter(where -> !where.equals(MemberChanges.noteOf(address)))
                    .findAny()
                    .ifPresent(where -> {
                        // Ratis never forgets an address, on any member that knew it.
                        throw new AdminException(
                                Kind.CONFLICT,
                                id + " was once a member " + where
                                        + ", and the others may still dial it there: give the new coordinator a new id");
                    });
            return changes.add(id, address, audit);
        });
    }

    static CompletableFuture<Membership> remove(Caller caller, Target target) {
        String id = parsed(target.id(), CoordinatorConfig::checkedId);
        MemberChanges.Audit audit = audit(caller, target.reason());
        return caller.node.changeMembers(changes -> changes.remove(id, audit));
    }

    static CompletableFuture<Membership> transfer(Caller caller, Transfer transfer) {
        if (!transfer.to().isEmpty()) {
            parsed(transfer.to(), CoordinatorConfig::checkedId);
        }
        MemberChanges.Audit audit = audit(caller, transfer.reason());
        return caller.node.changeMembers(changes -> changes.transfer(transfer, audit));
    }

    static CompletableFuture<Comparison> compare(Caller caller, Nothing nothing) {
        return caller.node.compareReplicas(caller.term);
    }

    /** Its audit record commits first, so the backup has every change that was acknowledged before the call. */
    static CompletableFuture<BackupHead> beginBackup(Caller caller, Target target) {
        Author author = caller.author(target.reason(), Stream.empty());
        return caller.change(ledger -> new Move.Note(Operation.CLUSTER_BACKUP, caller.node.id(), "", author))
                .thenApplyAsync(nothing -> caller.node.backups().begin());
    }

    static CompletableFuture<BackupPage> readBackup(Caller caller, BackupCursor cursor) {
        return CompletableFuture.completedFuture(caller.node.backups().read(cursor));
    }

    private static MemberChanges.Audit audit(Caller caller, String reason) {
        Author author = caller.author(reason, Stream.empty());
        return (operation, id, note) -> caller.change(ledger -> new Move.Note(operation, id, note, author))
                .join();
    }

    private static <T> T parsed(String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new AdminException(Kind.INVALID, String.valueOf(e.getMessage()));
        }
    }
}
