package io.headgate.protocol;

import io.grpc.CallOptions;
import io.grpc.ClientStreamTracer;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.headgate.model.Endpoint;
import io.headgate.model.access.Identity;
import io.headgate.model.access.TokenHash;
import io.headgate.model.log.Draft;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Upload;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.ApplyReport;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.Page;
import io.headgate.model.view.Verification;
import io.headgate.protocol.AdminException.Kind;
import io.headgate.protocol.AdminRequests.Apply;
import io.headgate.protocol.AdminRequests.Listing;
import io.headgate.protocol.AdminRequests.NewToken;
import io.headgate.protocol.AdminRequests.Stage;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.AdminService.Nothing;
import io.headgate.protocol.ClusterCalls.Comparison;
import io.headgate.protocol.ClusterCalls.Membership;
import io.headgate.protocol.ClusterCalls.NewMember;
import io.headgate.protocol.ClusterCalls.Transfer;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Calls the admin service. Each call tries the addresses in turn until one answers or the timeout has passed, so it
 * rides out an election. Failures are {@link AdminException}s. Any thread may call it.
 */
public final class AdminClient implements AutoCloseable {
    /** How long a silent address may hold up the others. It doubles, since the call itself may be the slow part. */
    private static final long FIRST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final Duration LARGE_APPLY_TIMEOUT = Duration.ofMinutes(1);
    /** The leader gives up on a change of members, or on a comparison, sooner than this. */
    private static final Duration SLOW_CALL_PATIENCE = Duration.ofSeconds(30);

    private static final long PAUSE_BETWEEN_ROUNDS_MILLIS = 50;

    private final List<Endpoint> coordinators;
    private final List<ManagedChannel> channels;
    private final Duration timeout;
    private final Dialer dialer;
    private volatile int lastAnswered;

    public AdminClient(List<Endpoint> coordinators, Duration timeout) {
        this(coordinators, timeout, Dialer.PLAIN);
    }

    public AdminClient(List<Endpoint> coordinators, Duration timeout, Dialer dialer) {
        if (coordinators.isEmpty() || timeout.isNegative() || timeout.isZero()) {
            throw new IllegalArgumentException("an admin client needs a coordinator's address and a positive timeout");
        }
        this.coordinators = List.copyOf(coordinators);
        this.timeout = timeout;
        this.dialer = dialer;
        dialer.check(coordinators);
        this.channels = coordinators.stream()
                .map(each -> dialer.channelTo(each).build())
                .toList();
    }

    /** Calls a method of {@link AdminService} that changes nothing. */
    public <Q, A> A read(Rpc<Q, A> rpc, Q request) {
        return new Call<>(rpc, request).read(reply -> true);
    }

    /** Calls one that may change something. A failure says whether it may have taken effect. */
    public <Q, A> A change(Rpc<Q, A> rpc, Q request) {
        return new Call<>(rpc, request).change();
    }

    /** Every page of a list. The pages are read one after another, so a change may fall between two. */
    public <T> List<T> list(Rpc<Listing, Page<T>> rpc) {
        List<T> all = new ArrayList<>();
        String after = "";
        do {
            Page<T> page = read(rpc, new Listing(after, Page.MAX_ITEMS));
            all.addAll(page.items());
            after = page.next();
        } while (!after.isEmpty());
        return all;
    }

    /** Creates, changes or schedules these policies, all or none. Many are uploaded in parts first. */
    public ApplyReport apply(List<Draft> drafts, boolean dryRun, String reason) {
        List<List<Draft>> parts = AdminService.parts(drafts);
        int ahead = parts.size() - 1;
        Upload upload = ahead == 0 ? Upload.NONE : new Upload(UUID.randomUUID().toString(), ahead);
        for (int part = 0; part < ahead; part++) {
            read(AdminService.STAGE_POLICIES, new Stage(upload.id(), part + 1, parts.get(part)));
        }
        Apply apply = new Apply(upload, parts.get(ahead), dryRun, reason);
        // A second attempt would find the upload gone, so the first gets the time that so many policies can take.
        Call<Apply, ApplyReport> call = new Call<>(AdminService.APPLY_POLICIES, apply);
        if (ahead > 0) {
            call.waitAtLeast(LARGE_APPLY_TIMEOUT);
        }
        return dryRun ? call.read(reply -> true) : call.change();
    }

    public List<Outcome.PolicyResult> applyPolicies(List<PolicyVersion> policies) {
        return apply(Draft.of(policies, Map.of()), false, "").results();
    }

    public List<PolicyVersion> listPolicies() {
        return list(AdminService.LIST_POLICIES);
    }

    public PolicyVersion getPolicy(String id) {
        return read(AdminService.GET_POLICY, id);
    }

    public void deletePolicy(String id) {
        change(AdminService.DELETE_POLICY, new Target(id, ""));
    }

    /** Returns the token, which the cluster never sees. */
    public String createToken(Identity identity, String reason) {
        String token = TokenHash.newToken();
        change(AdminService.CREATE_TOKEN, new NewToken(TokenHash.of(token), identity, reason));
        return token;
    }

    public void revokeToken(String name, String reason) {
        change(AdminService.REVOKE_TOKEN, new Target(name, reason));
    }

    /** See {@link LedgerQuery}. */
    public LedgerView showLedger(@Nullable String policyId, List<String> keyValues, int maxAccounts) {
        return new Call<>(AdminService.SHOW_LEDGER, new LedgerQuery(policyId, keyValues, maxAccounts))
                .read(reply -> true);
    }

    public Verification verifyLedger() {
        return new Call<>(AdminService.VERIFY_LEDGER, new Nothing()).read(reply -> true);
    }

    /** The leader's view or, if there is still no leader when the timeout has passed, some coordinator's own. */
    public ClusterStatus clusterStatus() {
        return new Call<>(AdminService.CLUSTER_STATUS, new Nothing()).read(status -> status.leader() != null);
    }

    /** Returns once it votes. It must be running, and waiting to join. */
    public Membership addMember(String id, Endpoint address, String reason) {
        return slow(AdminService.ADD_MEMBER, new NewMember(id, address.toString(), reason))
                .change();
    }

    public Membership removeMember(String id, String reason) {
        return slow(AdminService.REMOVE_MEMBER, new Target(id, reason)).change();
    }

    /** {@code to} is empty for the follower that is most up to date. */
    public Membership transferLeader(String to, String reason) {
        String from = Objects.requireNonNullElse(clusterStatus().leader(), "");
        return slow(AdminService.TRANSFER_LEADER, new Transfer(from, to, reason))
                .change();
    }

    public Comparison compareReplicas() {
        return slow(AdminService.COMPARE_REPLICAS, new Nothing()).read(reply -> true);
    }

    /** A quick call first finds an address that answers, so that a silent one does not use up the long wait. */
    private <Q, A> Call<Q, A> slow(Rpc<Q, A> rpc, Q request) {
        read(AdminService.GET_IDENTITY, new Nothing());
        Call<Q, A> call = new Call<>(rpc, request);
        call.leastAttemptNanos = SLOW_CALL_PATIENCE.toNanos();
        return call;
    }

    @Override
    public void close() {
        channels.forEach(ManagedChannel::shutdownNow);
    }

    /** One call, through all of its attempts. It belongs to the calling thread. */
    private final class Call<Q, A> {
        private final MethodDescriptor<Q, A> method;
        private final Q request;
        private final Map<Endpoint, String> failures = new LinkedHashMap<>();
        private long timeoutNanos = timeout.toNanos();
        private long patienceNanos = channels.size() == 1 ? timeoutNanos : FIRST_PATIENCE_NANOS;
        private long leastAttemptNanos;
        private boolean mayHaveTakenEffect;

        Call(Rpc<Q, A> rpc, Q request) {
            this.method = rpc.descriptor();
            this.request = request;
        }

        void waitAtLeast(Duration least) {
            timeoutNanos = Math.max(timeoutNanos, least.toNanos());
            patienceNanos = timeoutNanos;
        }

        A change() {
            try {
                return read(reply -> true);
            } catch (AdminException e) {
                throw mayHaveTakenEffect
                        ? new AdminException(
                                e.kind(), e.getMessage() + "; an attempt that was cut short may have made the change")
                        : e;
            }
        }

        /** Returns the first reply that is final or, at the timeout, the last that was not. */
        A read(Predicate<A> isFinal) {
            long deadline = System.nanoTime() + timeoutNanos;
            int first = lastAnswered;
            A best = null;
            for (int tried = 0; tried == 0 || deadline - System.nanoTime() > 0; tried++) {
                int index = (first + tried) % channels.size();
                A reply = attempt(
                        index, Math.max(leastAttemptNanos, Math.min(patienceNanos, deadline - System.nanoTime())));
                if (reply != null && isFinal.test(reply)) {
                    lastAnswered = index;
                    return reply;
                }
                best = reply != null ? reply : best;
                if ((tried + 1) % channels.size() == 0) {
                    pause();
                }
            }
            if (best != null) {
                return best;
            }
            throw new AdminException(
                    Kind.UNAVAILABLE,
                    failures.entrySet().stream()
                            .map(failure -> failure.getKey() + ": " + failure.getValue())
                            .collect(Collectors.joining("; ", "no coordinator could answer (", ")")));
        }

        /** Returns null if another attempt might do better. */
        private @Nullable A attempt(int index, long limitNanos) {
            Departure departure = new Departure();
            CallOptions options = CallOptions.DEFAULT
                    .withDeadlineAfter(limitNanos, TimeUnit.NANOSECONDS)
                    .withStreamTracerFactory(departure);
            try {
                return ClientCalls.blockingUnaryCall(channels.get(index), method, options, request);
            } catch (StatusRuntimeException e) {
                Status status = e.getStatus();
                Kind kind = Kind.of(status.getCode());
                if (kind != Kind.UNAVAILABLE) {
                    throw new AdminException(kind, String.valueOf(status.getDescription()));
                }
                Metadata trailers = e.getTrailers();
                mayHaveTakenEffect |= departure.sent && (trailers == null || !trailers.containsKey(Rpc.NOT_STARTED));
                if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
                    patienceNanos = Math.min(2 * patienceNanos, timeoutNanos);
                    // The last attempt is often cut short, which says less than the failure before it.
                    failures.putIfAbsent(coordinators.get(index), "no answer in time");
                } else {
                    failures.put(coordinators.get(index), describe(status));
                }
                return null;
            }
        }

        private void pause() {
            try {
                Thread.sleep(PAUSE_BETWEEN_ROUNDS_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new AdminException(Kind.UNAVAILABLE, "interrupted while waiting for a coordinator");
            }
            channels.forEach(ManagedChannel::resetConnectBackoff);
        }
    }

    private String describe(Status status) {
        String explanation = dialer.explain(status);
        if (explanation != null) {
            return explanation;
        }
        if (status.getCause() instanceof ConnectException) {
            return "cannot connect";
        }
        return status.getCode() == Status.Code.UNIMPLEMENTED || status.getCode() == Status.Code.INTERNAL
                ? "not a coordinator's --listen port of this release"
                : String.valueOf(status.getDescription());
    }

    /** Notes whether an attempt left this process. */
    private static final class Departure extends ClientStreamTracer.Factory {
        private volatile boolean sent;

        @Override
        public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo info, Metadata headers) {
            return new ClientStreamTracer() {
                @Override
                public void outboundHeaders() {
                    sent = true;
                }
            };
        }
    }
}
