package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import io.headgate.model.Endpoint;
import io.headgate.model.access.Identity;
import io.headgate.model.view.Verification;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.ClusterCalls.Comparison;
import io.headgate.protocol.ClusterCalls.Comparison.State;
import io.headgate.protocol.Rpc;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real ledger refuses to break its rules, so the violation comes from a stand-in for the coordinator. */
class LedgerVerifyCommandTest {

    @Test
    void aViolationIsPrintedAndTheExitCodeIs1() throws IOException {
        assertThat(verify(List.of("policy api: too much"), State.SAME))
                .isEqualTo(new Run(
                        1,
                        "FAILED: violations in 1 policy, 2 accounts and 3 leases.\n  policy api: too much\nOK: at entry 7, c1 agrees, c2 agrees.\n",
                        ""));
        assertThat(verify(List.of("policy api: too much"), State.SAME, "-o", "json")
                        .json("ok"))
                .isEqualTo(false);
    }

    @ParameterizedTest
    @CsvSource({
        "DIFFERS, false, 1, 'FAILED: at entry 7, c1 agrees, c2 DIFFERS.'",
        "UNREACHABLE, false, 0, 'INCOMPLETE: at entry 7, c1 agrees, c2 is unreachable.'",
        "BEHIND, true, 1, 'FAILED: at entry 7, c1 agrees, c2 is behind.'"
    })
    void aReplicaThatDoesNotAgreeIsNamed(State state, boolean needsAll, int exitCode, String line) throws IOException {
        Run run = verify(List.of(), state, "--all-replicas=" + needsAll);

        assertThat(run.exitCode()).isEqualTo(exitCode);
        assertThat(run.out().lines()).contains(line);
    }

    private static Run verify(List<String> violations, State second, String... options) throws IOException {
        ServerServiceDefinition.Builder service = ServerServiceDefinition.builder("headgate.v1.Admin");
        answer(service, AdminService.GET_IDENTITY, Identity.ANONYMOUS);
        answer(service, AdminService.VERIFY_LEDGER, new Verification(1, 2, 3, 0, violations));
        answer(
                service,
                AdminService.COMPARE_REPLICAS,
                new Comparison(
                        7, List.of(new Comparison.Copy("c1", State.SAME, "a"), new Comparison.Copy("c2", second, ""))));
        Server server = NettyServerBuilder.forAddress(new Endpoint("127.0.0.1", 0).loopbackAddress())
                .addService(service.build())
                .build()
                .start();
        try {
            return Run.of(Stream.concat(
                            Stream.of("ledger", "verify", "--coordinators", "127.0.0.1:" + server.getPort()),
                            Stream.of(options))
                    .toArray(String[]::new));
        } finally {
            server.shutdownNow();
        }
    }

    private static <Q, A> void answer(ServerServiceDefinition.Builder service, Rpc<Q, A> rpc, A reply) {
        service.addMethod(rpc.descriptor(), ServerCalls.asyncUnaryCall((request, replies) -> {
            replies.onNext(reply);
            replies.onCompleted();
        }));
    }
}
