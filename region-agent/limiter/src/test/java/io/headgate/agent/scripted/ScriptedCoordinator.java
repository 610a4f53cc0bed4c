package io.headgate.agent.scripted;

import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.headgate.model.AccountId;
import io.headgate.model.Endpoint;
import io.headgate.model.KeyDigest;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.protocol.LeaseService;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;

/** The lease service on a real socket, for one holder. It renews heartbeats, and grants only what a test says. */
public final class ScriptedCoordinator implements AutoCloseable {
    /** How it treats a new stream. */
    public enum Manner {
        LEADS,
        REFUSES,
        READS_NOTHING
    }

    private static final KeyDigest DIGEST = new KeyDigest(1, 2);

    public final List<AgentMessage.Report> reports = new CopyOnWriteArrayList<>();
    public final AtomicInteger streams = new AtomicInteger();
    public volatile Manner manner = Manner.LEADS;

    private final Server server;
    private final List<Event> onJoining = new ArrayList<>();
    private final List<PolicyVersion> policies = new ArrayList<>();
    private final List<Event> events = new ArrayList<>();
    private StreamObserver<LeaderMessage> stream;
    private long nonce;
    private int sent;
    private long lastLeaseId;

    public ScriptedCoordinator() {
        try {
            server = NettyServerBuilder.forAddress(new Endpoint("127.0.0.1", 0).loopbackAddress())
                    .addService(ServerServiceDefinition.builder(LeaseService.HOLD.getServiceName())
                            .addMethod(LeaseService.HOLD, ServerCalls.asyncBidiStreamingCall(this::open))
                            .build())
                    .build()
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void await(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(60))
                .until(condition);
    }

    public Endpoint address() {
        return new Endpoint("127.0.0.1", server.getPort());
    }

    /** Before the holder joins: it gets the policy's whole rate, and a full standing lease of this burst. */
    public synchronized ScriptedCoordinator lease(Policy policy, long tokens) {
        policies.add(new PolicyVersion(policy, 1));
        onJoining.add(new Event.Granted(
                AccountId.template(policy.id()),
                ++lastLeaseId,
                full(policy.limit().rate(), tokens)));
        return this;
    }

    /** Gives the key an account, and the holder this many more tokens in it. */
    public synchronized void grant(String policyId, String key, long tokens) {
        AccountId account = new AccountId(policyId, DIGEST.of(key));
        tell(new Event.Forked(account, ++lastLeaseId), new Event.Granted(account, lastLeaseId, full(0, tokens)));
    }

    public void awaitDemand() {
        await(() -> reports.stream().anyMatch(report -> !report.demands().isEmpty()));
    }

    public synchronized void tell(Event... more) {
        events.addAll(List.of(more));
        if (stream != null) {
            List<Event> unsent = List.copyOf(events.subList(sent, events.size()));
            stream.onNext(new LeaderMessage.Update(1, 1, nonce, 1, sent + 1L, unsent, List.of(), List.of(), 0, true));
            sent = events.size();
        }
    }

    public synchronized void hangUp() {
        if (stream != null) {
            stream.onError(Status.UNAVAILABLE.asException());
            stream = null;
        }
    }

    @Override
    public void close() {
        server.shutdownNow();
    }

    private static Share full(long rate, long tokens) {
        return new Share(rate, tokens * Units.MICROS_PER_TOKEN, tokens * Units.MICROS_PER_TOKEN);
    }

    private StreamObserver<AgentMessage> open(StreamObserver<LeaderMessage> replies) {
        ServerCallStreamObserver<LeaderMessage> call = (ServerCallStreamObserver<LeaderMessage>) replies;
        call.setOnCancelHandler(() -> {});
        streams.incrementAndGet();
        Manner now = manner;
        if (now != Manner.LEADS) {
            call.disableAutoRequest();
        }
        if (now == Manner.REFUSES) {
            call.onError(Status.UNAVAILABLE.asException());
        }
        return new StreamObserver<>() {
            @Override
            public void onNext(AgentMessage message) {
                receive(message, call);
            }

            @Override
            public void onError(Throwable cause) {}

            @Override
            public void onCompleted() {
                hangUp();
            }
        };
    }

    private synchronized void receive(AgentMessage message, StreamObserver<LeaderMessage> from) {
        if (message instanceof AgentMessage.Hello hello) {
            stream = from;
            nonce = hello.nonce();
            sent = (int) hello.appliedSequence();
            if (events.isEmpty()) {
                events.add(new Event.Welcomed(DIGEST));
                events.add(new Event.PoliciesSet(policies));
                events.add(new Event.Renewed(hello.sentAtNanos(), 0));
                events.addAll(onJoining);
            }
            tell();
        } else if (message instanceof AgentMessage.Report report) {
            reports.add(report);
            if (report.heartbeat() != null) {
                tell(new Event.Renewed(report.heartbeat().sentAtNanos(), 0));
            }
        }
    }
}
