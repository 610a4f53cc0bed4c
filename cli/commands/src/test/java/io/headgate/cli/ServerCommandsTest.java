package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server commands as real processes, stopped by real signals. */
class ServerCommandsTest {
    private static final String DEV = "dev --listen 127.0.0.1:0 --http 127.0.0.1:0 --agent-http 127.0.0.1:0";
    private static final String LISTEN_IN_WELCOME = "ledger show --coordinators (\\S+)\n";

    @TempDir
    Path folder;

    @Test
    void devPrintsACurlLineThatWorksAndLeavesNothingBehind() throws Exception {
        try (Program dev = Program.headgate(folder, DEV)) {
            String curl = dev.awaitOutput("(curl .*)\n");

            await().atMost(Program.PATIENCE).untilAsserted(() -> {
                try (Program pasted = new Program(new ProcessBuilder("sh", "-c", curl), folder)) {
                    pasted.awaitExit();
                    assertThat(pasted.output()).contains("200 OK", "\"per-tenant\"");
                }
            });
            dev.stop();

            assertThat(dev.output()).doesNotContain("Exception", "\tat ");
            assertThat(folder.resolve("tmp")).isEmptyDirectory();
        }
    }

    @Test
    void devKeepsWhatItsDataFolderHoldsAndItsAgentsLeaveBeforeTheCoordinatorStops() throws Exception {
        Files.writeString(folder.resolve("p.yaml"), Run.POLICY + "    lease_duration: 1h");
        try (Program dev = Program.headgate(folder, DEV + " --data-dir data --policies p.yaml")) {
            dev.awaitOutput(LISTEN_IN_WELCOME);
            dev.stop();
        }
        try (Program dev = Program.headgate(folder, DEV + " --data-dir data")) {
            String address = dev.awaitOutput(LISTEN_IN_WELCOME);

            assertThat(Run.of("policy", "list", "--coordinators", address).out())
                    .contains("api")
                    .hasLineCount(2);
            assertThat((List<?>) Run.of("cluster", "status", "-o", "json", "--coordinators", address)
                            .json("agents"))
                    .hasSize(3);
        }
    }

    @Test
    void devRefusesABadFileOrAPortInUseBeforeItStartsAnything() throws IOException {
        String data = " --data-dir " + folder.resolve("data");

        Run badFile = Run.with(Map.of(), "policies: 5", (DEV + data + " --policies -").split(" "));
        assertThat(badFile.exitCode()).isEqualTo(2);
        assertThat(badFile.err()).startsWith("headgate: standard input:1: policies: ");

        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String address = "127.0.0.1:" + taken.getLocalPort();
            Run portInUse = Run.of(("dev --agent-http " + address + data).split(" "));
            assertThat(portInUse.exitCode()).isEqualTo(2);
            assertThat(portInUse.err()).contains("cannot listen on " + address).hasLineCount(1);
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void anAgentThatIsStoppedReturnsItsLeasesAndADataFolderHasOneOwner() throws Exception {
        String command =
                "coordinator --id c1 --peers c1=127.0.0.1:0 --listen 127.0.0.1:0 --http 127.0.0.1:0 --data-dir data";
        try (Program coordinator = Program.headgate(folder, command)) {
            String address = coordinator.awaitOutput("is listening on (\\S+) and");
            Map<String, String> variables = Map.of("HEADGATE_COORDINATORS", address, "HEADGATE_TIMEOUT", "60s");
            Supplier<List<?>> leases = () -> (List<?>)
                    Run.with(variables, "", "ledger", "show", "-o", "json").json("accounts", 0, "leases");
            Run.with(variables, Run.POLICY + "    lease_duration: 1h", "policy", "apply", "-f", "-")
                    .succeeded();

            try (Program agent =
                    Program.headgate(folder, "agent --region us --http 127.0.0.1:0 --coordinators " + address)) {
                await().atMost(Program.PATIENCE).until(() -> leases.get().size() == 1);
                agent.stop();
            }
            await().atMost(Program.PATIENCE).until(() -> leases.get().isEmpty());

            try (Program second = Program.headgate(folder, command)) {
                assertThat(second.awaitExit()).isEqualTo(2);
                assertThat(second.output()).contains("data").doesNotContain("\tat ");
            }
        }
    }
}
