package io.headgate.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import io.headgate.model.Endpoint;
import io.headgate.protocol.AdminService.Nothing;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AdminClientTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);

    private final List<Server> servers = new ArrayList<>();

    @AfterEach
    void stop() {
        servers.forEach(Server::shutdownNow);
    }

    @Test
    void aSilentAddressAndAnElectionAreRiddenOut() throws IOException {
        AtomicInteger calls = new AtomicInteger();
        Endpoint electing = serveDeletes(() -> calls.incrementAndGet() < 2 ? noLeader() : null);
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                AdminClient client =
                        new AdminClient(List.of(electing, new Endpoint("127.0.0.1", silent.getLocalPort())), PATIENT)) {
            client.deletePolicy("api");
        }
        assertThat(calls).hasValueGreaterThanOrEqualTo(2);
    }

    @Test
    void aRefusalIsFinalAndKeepsItsWords() throws IOException {
        assertThatThrownBy(() -> deleteAfter(noLeader()))
                .isInstanceOfSatisfying(
                        AdminException.class, e -> assertThat(e.kind()).isEqualTo(AdminException.Kind.NOT_FOUND))
                .hasMessage("there is no policy api");
    }

    @Test
    void aRefusalAfterAnAttemptThatWasCutShortSaysSo() throws IOException {
        assertThatThrownBy(() -> deleteAfter(Status.UNAVAILABLE.asRuntimeException()))
                .hasMessage("there is no policy api; an attempt that was cut short may have made the change");
    }

    @Test
    void theTimeoutNamesTheAddress() throws IOException {
        Endpoint leaderless = serveDeletes(AdminClientTest::noLeader);
        try (AdminClient client = new AdminClient(List.of(leaderless), Duration.ofMillis(300))) {
            assertThatThrownBy(() -> client.deletePolicy("api"))
                    .isInstanceOfSatisfying(
                            AdminException.class, e -> assertThat(e.kind()).isEqualTo(AdminException.Kind.UNAVAILABLE))
                    .hasMessageStartingWith("no coordinator could answer (" + leaderless + ": ");
        }
    }

    private void deleteAfter(StatusRuntimeException first) throws IOException {
        AtomicInteger calls = new AtomicInteger();
        Endpoint coordinator = serveDeletes(() -> calls.incrementAndGet() == 1
                ? first
                : Status.NOT_FOUND.withDescription("there is no policy api").asRuntimeException());
        try (AdminClient client = new AdminClient(List.of(coordinator), PATIENT)) {
            client.deletePolicy("api");
        }
    }

    private static StatusRuntimeException noLeader() {
        Metadata trailers = new Metadata();
        trailers.put(Rpc.NOT_STARTED, "true");
        return Status.UNAVAILABLE.withDescription("no leader").asRuntimeException(trailers);
    }

    /** Each deletion fails with what {@code failure} gives, or succeeds if that is null. */
    private Endpoint serveDeletes(Supplier<StatusRuntimeException> failure) throws IOException {
        ServerServiceDefinition service = ServerServiceDefinition.builder("headgate.v1.Admin")
                .addMethod(AdminService.DELETE_POLICY.descriptor(), ServerCalls.asyncUnaryCall((id, reply) -> {
                    StatusRuntimeException error = failure.get();
                    if (error != null) {
                        reply.onError(error);
                    } else {
                        reply.onNext(new Nothing());
                        reply.onCompleted();
                    }
                }))
                .build();
        Server server = NettyServerBuilder.forAddress(new Endpoint("127.0.0.1", 0).loopbackAddress())
                .addService(service)
                .build()
                .start();
        servers.add(server);
        return new Endpoint("127.0.0.1", server.getPort());
    }
}
