package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import io.headgate.model.Endpoint;
import io.headgate.model.view.Verification;
import io.headgate.protocol.AdminService;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** A real ledger refuses to break its rules, so the violation comes from a stand-in for the coordinator. */
class LedgerVerifyCommandTest {

    @Test
    void aViolationIsPrintedAndTheExitCodeIs1() throws IOException {
        var verify = AdminService.VERIFY_LEDGER.descriptor();
        Server server = NettyServerBuilder.forAddress(new Endpoint("127.0.0.1", 0).loopbackAddress())
                .addService(ServerServiceDefinition.builder(Objects.requireNonNull(verify.getServiceName()))
                        .addMethod(verify, ServerCalls.asyncUnaryCall((request, replies) -> {
                            replies.onNext(new Verification(1, 2, 3, 0, List.of("policy api: too much")));
                            replies.onCompleted();
                        }))
                        .build())
                .build()
                .start();
        try {
            String address = "127.0.0.1:" + server.getPort();

            assertThat(Run.of("ledger", "verify", "--coordinators", address))
                    .isEqualTo(new Run(
                            1,
                            "FAILED: violations in 1 policy, 2 accounts and 3 leases.\n  policy api: too much\n",
                            ""));
            assertThat(Run.of("ledger", "verify", "--coordinators", address, "-o", "json")
                            .json("ok"))
                    .isEqualTo(false);
        } finally {
            server.shutdownNow();
        }
    }
}
