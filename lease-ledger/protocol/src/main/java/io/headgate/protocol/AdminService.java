package io.headgate.protocol;

import io.grpc.MethodDescriptor.MethodType;
import io.headgate.model.KeyDigest;
import io.headgate.model.access.Identity;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Block;
import io.headgate.model.log.Draft;
import io.headgate.model.log.IssuedToken;
import io.headgate.model.log.Pending;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.ShadowTally;
import io.headgate.model.view.ApplyReport;
import io.headgate.model.view.AuditQuery;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.Page;
import io.headgate.model.view.PolicyHistory;
import io.headgate.model.view.PolicyStatus;
import io.headgate.model.view.Verification;
import io.headgate.protocol.AdminRequests.Apply;
import io.headgate.protocol.AdminRequests.Listing;
import io.headgate.protocol.AdminRequests.NewBlock;
import io.headgate.protocol.AdminRequests.NewToken;
import io.headgate.protocol.AdminRequests.Rollback;
import io.headgate.protocol.AdminRequests.Stage;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.ClusterCalls.BackupCursor;
import io.headgate.protocol.ClusterCalls.BackupHead;
import io.headgate.protocol.ClusterCalls.BackupPage;
import io.headgate.protocol.ClusterCalls.Comparison;
import io.headgate.protocol.ClusterCalls.Membership;
import io.headgate.protocol.ClusterCalls.NewMember;
import io.headgate.protocol.ClusterCalls.Transfer;
import io.headgate.protocol.wire.AdminWire;
import io.headgate.protocol.wire.ControlWire;
import io.headgate.protocol.wire.LeasesWire;
import io.headgate.protocol.wire.ValuesWire;
import java.util.ArrayList;
import java.util.List;

/** The gRPC service {@code Admin}. {@link AdminClient} calls it. */
public final class AdminService {
    /** The request or reply of a call that has none. */
    public record Nothing() {}

    /** With a full batch of other moves beside it, this still fits in one Raft entry. */
    public static final int MAX_APPLY_BYTES = 2 << 20;

    /** Small enough that renewals and emergency blocks do not wait long behind a part. */
    private static final int PART_BYTES = 512 << 10;

    private static final int DRAFT_FRAME_BYTES = 20;

    /** A digest is the same size under any secret. */
    private static final KeyDigest ANY_SECRET = new KeyDigest(0, 0);

    static final Codec<Nothing> NOTHING = new Codec<Nothing>(
            "message",
            AdminWire.Nothing::parseFrom,
            nothing -> AdminWire.Nothing.getDefaultInstance(),
            wire -> new Nothing());
    private static final Codec<String> POLICY_ID = new Codec<String>(
            "policy id",
            AdminWire.PolicyId::parseFrom,
            id -> AdminWire.PolicyId.newBuilder().setId(id).build(),
            AdminWire.PolicyId::getId);
    private static final Codec<Target> TARGET =
            ByName.codec("target", AdminWire.Target.getDefaultInstance(), Target.class);
    private static final Codec<Listing> LISTING =
            ByName.codec("listing", AdminWire.Listing.getDefaultInstance(), Listing.class);
    private static final Codec<ApplyReport> APPLY_REPORT =
            ByName.codec("apply report", AdminWire.ApplyReport.getDefaultInstance(), ApplyReport.class);
    private static final Codec<Membership> MEMBERSHIP =
            ByName.codec("membership", AdminWire.Membership.getDefaultInstance(), Membership.class);
    private static final Codec<Block> BLOCK =
            ByName.codec("block", ControlWire.Block.getDefaultInstance(), Block.class);

    public static final Rpc<Apply, ApplyReport> APPLY_POLICIES = unary(
            "ApplyPolicies", ByName.codec("policy", AdminWire.Apply.getDefaultInstance(), Apply.class), APPLY_REPORT);
    public static final Rpc<Stage, Nothing> STAGE_POLICIES =
            unary("StagePolicies", ByName.codec("policy", AdminWire.Stage.getDefaultInstance(), Stage.class), NOTHING);
    public static final Rpc<Listing, Page<PolicyVersion>> LIST_POLICIES = unary(
            "ListPolicies",
            LISTING,
            ByName.pageCodec("page", AdminWire.PolicyPage.getDefaultInstance(), PolicyVersion.class));
    public static final Rpc<String, PolicyVersion> GET_POLICY = unary(
            "GetPolicy",
            POLICY_ID,
            new Codec<>("policy", ValuesWire.PolicyVersion::parseFrom, PolicyMapping::toWire, PolicyMapping::fromWire));
    public static final Rpc<Target, Nothing> DELETE_POLICY = unary("DeletePolicy", TARGET, NOTHING);
    public static final Rpc<String, PolicyHistory> GET_HISTORY = unary(
            "GetHistory",
            POLICY_ID,
            ByName.codec("policy history", AdminWire.PolicyHistory.getDefaultInstance(), PolicyHistory.class));
    public static final Rpc<Rollback, ApplyReport> ROLL_BACK = unary(
            "RollBack",
            ByName.codec("rollback", AdminWire.Rollback.getDefaultInstance(), Rollback.class),
            APPLY_REPORT);
    public static final Rpc<Listing, Page<Pending>> LIST_PENDING = unary(
            "ListPending",
            LISTING,
            ByName.pageCodec("page", AdminWire.PendingPage.getDefaultInstance(), Pending.class));
    public static final Rpc<Target, Nothing> CANCEL_PENDING = unary("CancelPending", TARGET, NOTHING);
    public static final Rpc<String, PolicyStatus> GET_POLICY_STATUS = unary(
            "GetPolicyStatus",
            POLICY_ID,
            ByName.codec("policy status", AdminWire.PolicyStatus.getDefaultInstance(), PolicyStatus.class));
    public static final Rpc<String, ShadowTally> GET_SHADOW_TALLY = unary(
            "GetShadowTally",
            POLICY_ID,
            new Codec<>("tally", LeasesWire.ShadowTally::parseFrom, TallyMapping::toWire, TallyMapping::fromWire));
    public static final Rpc<AuditQuery, Page<AuditRecord>> READ_AUDIT = unary(
            "ReadAudit",
            ByName.codec("audit query", AdminWire.AuditQuery.getDefaultInstance(), AuditQuery.class),
            ByName.pageCodec("page", AdminWire.AuditPage.getDefaultInstance(), AuditRecord.class));
    public static final Rpc<NewBlock, Block> ADD_BLOCK = unary(
            "AddBlock", ByName.codec("new block", AdminWire.NewBlock.getDefaultInstance(), NewBlock.class), BLOCK);
    public static final Rpc<Target, Block> APPROVE_BLOCK = unary("ApproveBlock", TARGET, BLOCK);
    public static final Rpc<Target, Nothing> LIFT_BLOCK = unary("LiftBlock", TARGET, NOTHING);
    public static final Rpc<Listing, Page<Block>> LIST_BLOCKS = unary(
            "ListBlocks", LISTING, ByName.pageCodec("page", AdminWire.BlockPage.getDefaultInstance(), Block.class));
    public static final Rpc<NewToken, Nothing> CREATE_TOKEN = unary(
            "CreateToken", ByName.codec("new token", AdminWire.NewToken.getDefaultInstance(), NewToken.class), NOTHING);
    public static final Rpc<Target, Nothing> REVOKE_TOKEN = unary("RevokeToken", TARGET, NOTHING);
    public static final Rpc<Listing, Page<IssuedToken>> LIST_TOKENS = unary(
            "ListTokens",
            LISTING,
            ByName.pageCodec("page", AdminWire.TokenPage.getDefaultInstance(), IssuedToken.class));
    public static final Rpc<Nothing, Identity> GET_IDENTITY = unary(
            "GetIdentity",
            NOTHING,
            ByName.codec("identity", ControlWire.Identity.getDefaultInstance(), Identity.class));
    public static final Rpc<LedgerQuery, LedgerView> SHOW_LEDGER = unary(
            "ShowLedger",
            new Codec<>(
                    "query", AdminWire.LedgerQuery::parseFrom, ViewMapping::queryToWire, ViewMapping::queryFromWire),
            new Codec<>(
                    "ledger view",
                    AdminWire.LedgerView::parseFrom,
                    ViewMapping::ledgerToWire,
                    ViewMapping::ledgerFromWire));

    public static final Rpc<Nothing, Verification> VERIFY_LEDGER = unary(
            "VerifyLedger",
            NOTHING,
            new Codec<>(
                    "verification",
                    AdminWire.Verification::parseFrom,
                    ViewMapping::verificationToWire,
                    ViewMapping::verificationFromWire));

    public static final Rpc<Nothing, ClusterStatus> CLUSTER_STATUS = unary(
            "GetClusterStatus",
            NOTHING,
            new Codec<>(
                    "cluster status",
                    AdminWire.ClusterStatus::parseFrom,
                    AdminMapping::statusToWire,
                    AdminMapping::statusFromWire));

    public static final Rpc<NewMember, Membership> ADD_MEMBER = unary(
            "AddMember",
            ByName.codec("new member", AdminWire.NewMember.getDefaultInstance(), NewMember.class),
            MEMBERSHIP);
    public static final Rpc<Target, Membership> REMOVE_MEMBER = unary("RemoveMember", TARGET, MEMBERSHIP);
    public static final Rpc<Transfer, Membership> TRANSFER_LEADER = unary(
            "TransferLeader",
            ByName.codec("transfer", AdminWire.Transfer.getDefaultInstance(), Transfer.class),
            MEMBERSHIP);
    public static final Rpc<Nothing, Comparison> COMPARE_REPLICAS = unary(
            "CompareReplicas",
            NOTHING,
            ByName.codec("comparison", AdminWire.Comparison.getDefaultInstance(), Comparison.class));
    public static final Rpc<Target, BackupHead> BEGIN_BACKUP = unary(
            "BeginBackup", TARGET, ByName.codec("backup", AdminWire.BackupHead.getDefaultInstance(), BackupHead.class));
    public static final Rpc<BackupCursor, BackupPage> READ_BACKUP = unary(
            "ReadBackup",
            ByName.codec("cursor", AdminWire.BackupCursor.getDefaultInstance(), BackupCursor.class),
            ByName.codec("page", AdminWire.BackupPage.getDefaultInstance(), BackupPage.class));

    private AdminService() {}

    /** Throws {@link AdminException} if the policies are too large for one call. */
    public static void checkSize(List<Draft> drafts) {
        long bytes = drafts.stream().mapToLong(AdminService::bytesOf).sum();
        if (bytes > MAX_APPLY_BYTES) {
            throw new AdminException(
                    AdminException.Kind.INVALID,
                    drafts.size() == 1
                            ? "policy '" + drafts.get(0).id() + "' takes " + bytes + " bytes, and one may take "
                                    + MAX_APPLY_BYTES
                            : "these policies take " + bytes + " bytes, and one request may take " + MAX_APPLY_BYTES
                                    + ": upload them in parts");
        }
    }

    /** Splits policies into parts that each fit one call. There is always one. */
    static List<List<Draft>> parts(List<Draft> drafts) {
        List<List<Draft>> parts = new ArrayList<>();
        int start = 0;
        long bytes = 0;
        for (int i = 0; i < drafts.size(); i++) {
            long size = bytesOf(drafts.get(i));
            if (size > MAX_APPLY_BYTES) {
                checkSize(drafts.subList(i, i + 1));
            } else if (bytes + size > PART_BYTES && i > start) {
                parts.add(drafts.subList(start, i));
                start = i;
                bytes = 0;
            }
            bytes += size;
        }
        parts.add(drafts.subList(start, drafts.size()));
        return parts;
    }

    /** As it is sent or as it is stored, whichever is more: a digest can be much longer than the value that it hides. */
    private static long bytesOf(Draft draft) {
        PolicyVersion stored = draft.with(draft.policy().digested(ANY_SECRET)).versioned();
        return DRAFT_FRAME_BYTES
                + (long) Math.max(
                        PolicyMapping.toWire(draft.versioned()).getSerializedSize(),
                        PolicyMapping.toWire(stored).getSerializedSize());
    }

    private static <Q, A> Rpc<Q, A> unary(String method, Codec<Q> request, Codec<A> reply) {
        return new Rpc<>("headgate.v1.Admin/" + method, MethodType.UNARY, request, reply);
    }
}
