package io.headgate.protocol;

import io.grpc.MethodDescriptor.MethodType;
import io.headgate.model.KeyDigest;
import io.headgate.model.log.Outcome;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.Verification;
import io.headgate.protocol.wire.AdminWire;
import io.headgate.protocol.wire.ValuesWire;
import java.util.List;

/** The gRPC service {@code Admin}. {@link AdminClient} calls it. */
public final class AdminService {
    /** The request or reply of a call that has none. */
    public record Nothing() {}

    /** With a full batch of other moves beside it, this still fits in one Raft entry. */
    public static final int MAX_APPLY_BYTES = 2 << 20;

    /** A digest is the same size under any secret. */
    private static final KeyDigest ANY_SECRET = new KeyDigest(0, 0);

    private static final Codec<Nothing> NOTHING = new Codec<Nothing>(
            "message",
            AdminWire.Nothing::parseFrom,
            nothing -> AdminWire.Nothing.getDefaultInstance(),
            wire -> new Nothing());
    private static final Codec<String> POLICY_ID = new Codec<String>(
            "policy id",
            AdminWire.PolicyId::parseFrom,
            id -> AdminWire.PolicyId.newBuilder().setId(id).build(),
            AdminWire.PolicyId::getId);
    private static final Codec<List<PolicyVersion>> POLICIES = new Codec<>(
            "policy", ValuesWire.Policies::parseFrom, PolicyMapping::listToWire, PolicyMapping::listFromWire);

    public static final Rpc<List<PolicyVersion>, List<Outcome.PolicyResult>> APPLY_POLICIES = unary(
            "ApplyPolicies",
            POLICIES,
            new Codec<>(
                    "results",
                    AdminWire.PolicyResults::parseFrom,
                    AdminMapping::resultsToWire,
                    AdminMapping::resultsFromWire));

    public static final Rpc<Nothing, List<PolicyVersion>> LIST_POLICIES = unary("ListPolicies", NOTHING, POLICIES);

    public static final Rpc<String, PolicyVersion> GET_POLICY = unary(
            "GetPolicy",
            POLICY_ID,
            new Codec<>("policy", ValuesWire.PolicyVersion::parseFrom, PolicyMapping::toWire, PolicyMapping::fromWire));

    public static final Rpc<String, Nothing> DELETE_POLICY = unary("DeletePolicy", POLICY_ID, NOTHING);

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

    private AdminService() {}

    /** Throws {@link AdminException} if the policies are too large to be applied as one change. */
    public static void checkSize(List<PolicyVersion> policies) {
        // A digest can be much longer than the value that it hides.
        List<PolicyVersion> stored = policies.stream()
                .map(given -> new PolicyVersion(given.policy().digested(ANY_SECRET), given.version()))
                .toList();
        int bytes = POLICIES.encode(stored).length;
        if (bytes > MAX_APPLY_BYTES) {
            throw new AdminException(
                    AdminException.Kind.INVALID,
                    "these policies take " + bytes + " bytes, and one change may take " + MAX_APPLY_BYTES
                            + ": apply them in parts");
        }
    }

    private static <Q, A> Rpc<Q, A> unary(String method, Codec<Q> request, Codec<A> reply) {
        return new Rpc<>("headgate.v1.Admin/" + method, MethodType.UNARY, request, reply);
    }
}
