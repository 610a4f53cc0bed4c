package io.headgate.coordinator.http;

import static io.netty.handler.codec.http.HttpMethod.DELETE;
import static io.netty.handler.codec.http.HttpMethod.GET;
import static io.netty.handler.codec.http.HttpMethod.POST;
import static io.netty.handler.codec.http.HttpMethod.PUT;
import static io.netty.handler.codec.http.HttpResponseStatus.ACCEPTED;
import static io.netty.handler.codec.http.HttpResponseStatus.CREATED;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;

import io.headgate.coordinator.json.AuditJson;
import io.headgate.coordinator.json.BlockJson;
import io.headgate.coordinator.json.ClusterJson;
import io.headgate.coordinator.json.Json;
import io.headgate.coordinator.json.LedgerJson;
import io.headgate.coordinator.json.PolicyJson;
import io.headgate.coordinator.json.TokenJson;
import io.headgate.coordinator.rpc.AdminGateway;
import io.headgate.model.access.Identity;
import io.headgate.model.access.Role;
import io.headgate.model.access.TokenHash;
import io.headgate.model.log.Draft;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Upload;
import io.headgate.model.policy.InvalidPolicyException;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.ApplyReport;
import io.headgate.model.view.AuditQuery;
import io.headgate.policyfile.Durations;
import io.headgate.policyfile.PolicyFile;
import io.headgate.policyfile.PolicyWriter;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminRequests.Apply;
import io.headgate.protocol.AdminRequests.Listing;
import io.headgate.protocol.AdminRequests.NewBlock;
import io.headgate.protocol.AdminRequests.NewToken;
import io.headgate.protocol.AdminRequests.Rollback;
import io.headgate.protocol.AdminRequests.Stage;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.AdminService.Nothing;
import io.headgate.protocol.ClusterCalls.Membership;
import io.headgate.protocol.ClusterCalls.NewMember;
import io.headgate.protocol.ClusterCalls.Transfer;
import io.headgate.protocol.LedgerQuery;
import io.headgate.protocol.Rpc;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Each path of the admin API: the operation that it calls, and the JSON that it makes of the answer. */
final class Endpoints {
    private static final int DEFAULT_LIMIT = 1_000;
    private static final int DEFAULT_ACCOUNTS = 100;
    private static final long HANDOVER_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long RETRY_MILLIS = 50;
    private static final List<String> NONE = List.of();
    private static final List<String> PAGED = List.of("after", "limit");
    private static final List<String> REASON = List.of("reason");

    /** It is rendered later, and not under the ledger's lock. */
    record Reply(HttpResponseStatus status, Supplier<Map<String, Object>> json, List<String> warnings) {}

    /** {@code takesPolicies} says that the body is a policy file, and not more {@code fields}. */
    record Endpoint(
            HttpMethod method,
            String path,
            List<String> fields,
            boolean takesPolicies,
            Function<Arguments, CompletableFuture<Reply>> action) {}

    private final AdminGateway gateway;

    Endpoints(AdminGateway gateway) {
        this.gateway = gateway;
    }

    List<Endpoint> all() {
        return List.of(
                plain(
                        GET,
                        "/v1/policies",
                        PAGED,
                        in -> ask(in, AdminService.LIST_POLICIES, listing(in), PolicyJson::policies)),
                new Endpoint(POST, "/v1/policies", List.of("dry_run", "reason", "upload", "parts"), true, this::apply),
                new Endpoint(PUT, "/v1/uploads/{id}/{part}", NONE, true, this::stage),
                plain(
                        GET,
                        "/v1/policies/{id}",
                        NONE,
                        in -> ask(in, AdminService.GET_POLICY, in.path("id"), PolicyWriter::document)),
                new Endpoint(PUT, "/v1/policies/{id}", REASON, true, this::put),
                plain(
                        DELETE,
                        "/v1/policies/{id}",
                        REASON,
                        in -> act(in, AdminService.DELETE_POLICY, PolicyJson::deleted)),
                plain(
                        GET,
                        "/v1/policies/{id}/history",
                        NONE,
                        in -> ask(in, AdminService.GET_HISTORY, in.path("id"), PolicyJson::history)),
                plain(POST, "/v1/policies/{id}/rollback", List.of("to", "dry_run", "reason"), this::rollBack),
                plain(
                        GET,
                        "/v1/policies/{id}/status",
                        NONE,
                        in -> ask(in, AdminService.GET_POLICY_STATUS, in.path("id"), PolicyJson::status)),
                plain(
                        GET,
                        "/v1/policies/{id}/shadow",
                        NONE,
                        in -> ask(in, AdminService.GET_SHADOW_TALLY, in.path("id"), PolicyJson::shadow)),
                plain(
                        GET,
                        "/v1/pending",
                        PAGED,
                        in -> ask(in, AdminService.LIST_PENDING, listing(in), PolicyJson::pendingPage)),
                plain(
                        DELETE,
                        "/v1/pending/{id}",
                        REASON,
                        in -> act(in, AdminService.CANCEL_PENDING, PolicyJson::cancelled)),
                plain(
                        GET,
                        "/v1/audit",
                        List.of("before", "limit", "actor", "action", "id", "since", "until"),
                        this::audit),
                plain(GET, "/v1/blocks", PAGED, in -> ask(in, AdminService.LIST_BLOCKS, listing(in), BlockJson::page)),
                plain(POST, "/v1/blocks", List.of("match", "reason", "expires_in", "needs_approval"), this::addBlock),
                plain(
                        POST,
                        "/v1/blocks/{id}/approve",
                        REASON,
                        in -> ask(in, AdminService.APPROVE_BLOCK, target(in), BlockJson::of)),
                plain(POST, "/v1/blocks/{id}/lift", REASON, in -> act(in, AdminService.LIFT_BLOCK, BlockJson::lifted)),
                plain(GET, "/v1/tokens", PAGED, in -> ask(in, AdminService.LIST_TOKENS, listing(in), TokenJson::page)),
                plain(POST, "/v1/tokens", List.of("name", "role", "subject", "reason"), this::createToken),
                plain(DELETE, "/v1/tokens/{id}", REASON, in -> act(in, AdminService.REVOKE_TOKEN, TokenJson::revoked)),
                plain(
                        GET,
                        "/v1/identity",
                        NONE,
                        in -> ask(in, AdminService.GET_IDENTITY, new Nothing(), TokenJson::identity)),
                plain(GET, "/v1/ledger", List.of("policy", "key", "max_accounts"), this::showLedger),
                plain(GET, "/v1/ledger/verify", NONE, this::verify),
                plain(PUT, "/v1/cluster/members/{id}", List.of("address", "reason"), this::addMember),
                plain(
                        DELETE,
                        "/v1/cluster/members/{id}",
                        REASON,
                        in -> change(in, AdminService.REMOVE_MEMBER, target(in))),
                plain(POST, "/v1/cluster/transfer-leader", List.of("to", "reason"), this::transferLeader),
                plain(
                        GET,
                        "/v1/cluster",
                        NONE,
                        in -> ask(in, AdminService.CLUSTER_STATUS, new Nothing(), ClusterJson::of)));
    }

    private CompletableFuture<Reply> apply(Arguments in) {
        boolean dryRun = in.flag("dry_run");
        Upload upload = new Upload(
                in.text("upload"), in.optional("parts", Arguments::count).orElse(0));
        PolicyFile file = in.parse(PolicyFile::read);
        return ask(
                in,
                AdminService.APPLY_POLICIES,
                new Apply(upload, draftsOf(file), dryRun, in.text("reason")),
                report -> PolicyJson.report(
                        new ApplyReport(report.results(), report.changes(), report.sole(), warnings(file, report)),
                        dryRun));
    }

    private CompletableFuture<Reply> stage(Arguments in) {
        Stage stage = new Stage(
                in.path("id"),
                Arguments.parsed("part", in.path("part"), Arguments::count),
                draftsOf(in.parse(PolicyFile::read)));
        return ask(
                in,
                AdminService.STAGE_POLICIES,
                stage,
                nothing -> Map.of("staged", stage.drafts().size()));
    }

    private CompletableFuture<Reply> put(Arguments in) {
        String id = in.path("id");
        PolicyFile file = in.parse((name, body) -> PolicyFile.readOne(name, body, id));
        List<Draft> drafts = draftsOf(file);
        if (drafts.size() != 1 || !drafts.get(0).id().equals(id)) {
            throw new Arguments.BadField("id", "the body must be one policy, with the id that is in the path");
        }
        Draft draft = drafts.get(0);
        return gateway.call(
                        AdminService.APPLY_POLICIES,
                        in.credential,
                        new Apply(Upload.NONE, drafts, false, in.text("reason")))
                .thenApply(report -> {
                    Outcome.PolicyResult result = report.results().get(0);
                    PolicyVersion stored = Objects.requireNonNull(report.sole());
                    boolean waits = stored.version() == 0;
                    return new Reply(
                            waits ? ACCEPTED : result.change() == Outcome.Change.CREATED ? CREATED : OK,
                            () -> waits ? PolicyJson.draft(draft.with(stored.policy())) : PolicyWriter.document(stored),
                            report.warnings());
                });
    }

    private CompletableFuture<Reply> rollBack(Arguments in) {
        Rollback rollback =
                new Rollback(in.path("id"), in.required("to", Arguments::count), in.flag("dry_run"), in.text("reason"));
        return ask(in, AdminService.ROLL_BACK, rollback, report -> PolicyJson.report(report, rollback.dryRun()));
    }

    private CompletableFuture<Reply> audit(Arguments in) {
        AuditQuery query = new AuditQuery(
                in.optional("before", Arguments::count).orElse(0),
                in.optional("limit", Arguments::count).orElse(AuditQuery.DEFAULT_LIMIT),
                in.text("actor"),
                in.text("action"),
                in.text("id"),
                in.millis("since"),
                in.millis("until"));
        return ask(in, AdminService.READ_AUDIT, query, AuditJson::of);
    }

    private CompletableFuture<Reply> addBlock(Arguments in) {
        Map<String, String> match = in.mapping("match", "{\"ip\": \"203.0.113.0/24\"}");
        long lifetimeMillis = in.optional("expires_in", text -> NewBlock.lifetimeMillis(Durations.parse(text)))
                .orElse(0L);
        NewBlock block;
        try {
            block = NewBlock.of(match, lifetimeMillis, in.flag("needs_approval"), in.text("reason"));
        } catch (InvalidPolicyException e) {
            throw new Arguments.BadField("match", String.valueOf(e.getMessage()));
        }
        return ask(in, AdminService.ADD_BLOCK, block, CREATED, BlockJson::of);
    }

    private CompletableFuture<Reply> createToken(Arguments in) {
        Identity identity = new Identity(
                in.required("name", Function.identity()), in.required("role", Endpoints::role), in.text("subject"));
        String token = TokenHash.newToken();
        return ask(
                in,
                AdminService.CREATE_TOKEN,
                new NewToken(TokenHash.of(token), identity, in.text("reason")),
                CREATED,
                nothing -> TokenJson.created(identity, token));
    }

    private CompletableFuture<Reply> showLedger(Arguments in) {
        LedgerQuery query = new LedgerQuery(
                in.optional("policy", Function.identity()).orElse(null),
                in.texts("key"),
                in.optional("max_accounts", Arguments::count).orElse(DEFAULT_ACCOUNTS));
        return ask(in, AdminService.SHOW_LEDGER, query, LedgerJson::of);
    }

    private CompletableFuture<Reply> verify(Arguments in) {
        return gateway.call(AdminService.VERIFY_LEDGER, in.credential, new Nothing())
                .thenComposeAsync(sums -> ask(
                        in,
                        AdminService.COMPARE_REPLICAS,
                        new Nothing(),
                        replicas -> ClusterJson.of(sums, replicas, false)));
    }

    private CompletableFuture<Reply> addMember(Arguments in) {
        return change(
                in,
                AdminService.ADD_MEMBER,
                new NewMember(in.path("id"), in.required("address", Function.identity()), in.text("reason")));
    }

    private CompletableFuture<Reply> transferLeader(Arguments in) {
        String to = in.text("to");
        String reason = in.text("reason");
        return gateway.call(AdminService.CLUSTER_STATUS, in.credential, new Nothing())
                .thenComposeAsync(status -> change(
                        in,
                        AdminService.TRANSFER_LEADER,
                        new Transfer(Objects.requireNonNullElse(status.leader(), ""), to, reason)));
    }

    private <Q> CompletableFuture<Reply> change(Arguments in, Rpc<Q, Membership> rpc, Q request) {
        return change(in, rpc, request, System.nanoTime() + HANDOVER_NANOS);
    }

    /** The change itself may move the leadership, which cuts the call short. The next leader then finishes it. */
    private <Q> CompletableFuture<Reply> change(Arguments in, Rpc<Q, Membership> rpc, Q request, long deadlineNanos) {
        return ask(in, rpc, request, ClusterJson::of)
                .exceptionallyComposeAsync(
                        failure -> failure.getCause() instanceof AdminException refusal
                                        && refusal.kind() == AdminException.Kind.UNAVAILABLE
                                        && System.nanoTime() - deadlineNanos < 0
                                ? change(in, rpc, request, deadlineNanos)
                                : CompletableFuture.failedFuture(failure),
                        CompletableFuture.delayedExecutor(RETRY_MILLIS, TimeUnit.MILLISECONDS));
    }

    private CompletableFuture<Reply> act(
            Arguments in, Rpc<Target, Nothing> rpc, Function<String, Map<String, Object>> json) {
        return ask(in, rpc, target(in), nothing -> json.apply(in.path("id")));
    }

    private <Q, A> CompletableFuture<Reply> ask(
            Arguments in, Rpc<Q, A> rpc, Q request, Function<A, Map<String, Object>> json) {
        return ask(in, rpc, request, OK, json);
    }

    private <Q, A> CompletableFuture<Reply> ask(
            Arguments in, Rpc<Q, A> rpc, Q request, HttpResponseStatus status, Function<A, Map<String, Object>> json) {
        return gateway.call(rpc, in.credential, request)
                .thenApply(answer -> new Reply(status, () -> json.apply(answer), List.of()));
    }

    private static Endpoint plain(
            HttpMethod method, String path, List<String> fields, Function<Arguments, CompletableFuture<Reply>> action) {
        return new Endpoint(method, path, fields, false, action);
    }

    private static Listing listing(Arguments in) {
        return new Listing(
                in.text("after"), in.optional("limit", Arguments::count).orElse(DEFAULT_LIMIT));
    }

    private static Target target(Arguments in) {
        return new Target(in.path("id"), in.text("reason"));
    }

    private static List<Draft> draftsOf(PolicyFile file) {
        return Draft.of(file.policies(), file.effectiveAt());
    }

    private static List<String> warnings(PolicyFile file, ApplyReport report) {
        return Stream.concat(file.warnings().stream(), report.warnings().stream())
                .toList();
    }

    private static Role role(String text) {
        return Stream.of(Role.values())
                .filter(role -> role.name().equalsIgnoreCase(text))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("expected one of "
                        + Stream.of(Role.values()).map(Json::word).collect(Collectors.joining(", "))));
    }
}
