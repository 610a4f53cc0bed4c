package io.headgate.coordinator.rpc;

import static io.headgate.coordinator.rpc.Caller.checkedId;
import static io.headgate.coordinator.rpc.Caller.require;

import io.headgate.core.Archive;
import io.headgate.core.Ledger;
import io.headgate.model.log.Author;
import io.headgate.model.log.Block;
import io.headgate.model.log.Draft;
import io.headgate.model.log.Move;
import io.headgate.model.log.Upload;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.ShadowTally;
import io.headgate.model.view.ApplyReport;
import io.headgate.model.view.PolicyHistory;
import io.headgate.model.view.PolicyStatus;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminException.Kind;
import io.headgate.protocol.AdminRequests.Apply;
import io.headgate.protocol.AdminRequests.Rollback;
import io.headgate.protocol.AdminRequests.Stage;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.AdminService.Nothing;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The admin operations on policies. */
final class PolicyOperations {
    private static final Pattern UPLOAD_ID = Pattern.compile("[A-Za-z0-9._-]{1,64}");

    private PolicyOperations() {}

    static CompletableFuture<ApplyReport> apply(Caller caller, Apply request) {
        if (!request.upload().equals(Upload.NONE)) {
            checkUpload(request.upload().id(), request.upload().parts());
        }
        List<Draft> drafts = stored(caller, request.drafts());
        return caller.changePolicies(
                ledger -> {
                    Stream<Policy> all = Stream.concat(
                                    Archive.uploaded(ledger, caller.identity, request.upload()), drafts.stream())
                            .map(Draft::policy);
                    return new Move.ApplyPolicies(request.upload(), drafts, caller.author(request.reason(), all));
                },
                request.dryRun());
    }

    static CompletableFuture<Nothing> stage(Caller caller, Stage request) {
        checkUpload(request.uploadId(), request.part());
        Move move = new Move.StagePolicies(
                request.uploadId(),
                request.part(),
                stored(caller, request.drafts()),
                caller.author("", Stream.empty()));
        return caller.change(ledger -> move);
    }

    static CompletableFuture<ApplyReport> rollBack(Caller caller, Rollback request) {
        String id = checkedId(request.id());
        return caller.changePolicies(
                ledger -> new Move.RollBack(id, request.version(), author(caller, ledger, id, request.reason())),
                request.dryRun());
    }

    static CompletableFuture<Nothing> delete(Caller caller, Target target) {
        String id = checkedId(target.id());
        return caller.change(ledger -> new Move.DeletePolicy(id, author(caller, ledger, id, target.reason())));
    }

    static CompletableFuture<Nothing> cancel(Caller caller, Target target) {
        String id = checkedId(target.id());
        return caller.change(ledger -> new Move.CancelPending(id, author(caller, ledger, id, target.reason())));
    }

    static CompletableFuture<PolicyVersion> get(Caller caller, String id) {
        checkedId(id);
        return caller.read(ledger -> inForce(ledger, id));
    }

    static CompletableFuture<PolicyHistory> history(Caller caller, String id) {
        checkedId(id);
        return caller.read(ledger -> Archive.history(ledger, id).orElseThrow(() -> noSuchPolicy(id)));
    }

    static CompletableFuture<PolicyStatus> status(Caller caller, String id) {
        checkedId(id);
        return caller.read(ledger -> caller.term.policyStatus(id).orElseThrow(() -> notInForce(ledger, id)));
    }

    static CompletableFuture<ShadowTally> shadow(Caller caller, String id) {
        checkedId(id);
        return caller.read(ledger -> {
            PolicyVersion policy = inForce(ledger, id);
            if (policy.policy().action() != Action.SHADOW) {
                throw new AdminException(Kind.CONFLICT, "policy '" + id + "' does not have action: shadow");
            }
            return caller.term.shadowTally(id, policy.version());
        });
    }

    static PolicyVersion inForce(Ledger ledger, String id) {
        return ledger.policy(id).filter(found -> !Block.isId(id)).orElseThrow(() -> notInForce(ledger, id));
    }

    static AdminException noSuchPolicy(String id) {
        return new AdminException(Kind.NOT_FOUND, "there is no policy '" + id + "'");
    }

    private static AdminException notInForce(Ledger ledger, String id) {
        return Archive.history(ledger, id)
                .map(PolicyHistory::pending)
                .map(pending -> new AdminException(
                        Kind.NOT_FOUND,
                        "policy '" + id + "' takes effect at "
                                + Instant.ofEpochMilli(pending.draft().effectiveAtMillis()) + "; see its history"))
                .orElseGet(() -> noSuchPolicy(id));
    }

    private static Author author(Caller caller, Ledger ledger, String id, String reason) {
        return caller.author(reason, Archive.history(ledger, id).stream().flatMap(PolicyHistory::policies));
    }

    private static List<Draft> stored(Caller caller, List<Draft> drafts) {
        AdminService.checkSize(drafts);
        return caller.term.redactor().drafts(drafts);
    }

    private static void checkUpload(String id, int part) {
        require(UPLOAD_ID.matcher(id).matches(), "an upload's id has 1 to 64 letters, digits or . _ -");
        require(part >= 1 && part <= Upload.MAX_PARTS, "an upload has 1 to " + Upload.MAX_PARTS + " parts");
    }
}
