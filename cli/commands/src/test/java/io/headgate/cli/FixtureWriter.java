package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headgate.agent.server.AgentServer;
import io.headgate.agent.server.AgentServerConfig;
import io.headgate.coordinator.Coordinator;
import io.headgate.coordinator.storage.RaftFiles;
import io.headgate.model.Endpoint;
import io.headgate.protocol.StoredFormat;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.ratis.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes the fixture of this release's format, from {@code policies.yaml}. It runs only when it is named with -Dtest. */
class FixtureWriter {
    private static final Path POLICIES = StoredDataTest.FIXTURES.resolve("policies.yaml");
    private static final Endpoint ANY_PORT = new Endpoint("127.0.0.1", 0);

    @Test
    void write(@TempDir Path work) throws IOException {
        Path data = work.resolve("data");
        Path raft = data.resolve("raft/" + RaftFiles.GROUP);
        try (Coordinator coordinator = StoredDataTest.start(data)) {
            Run.at(coordinator, "", "policy", "apply", "-f", POLICIES.toString(), "--reason", "first");
            for (String command : List.of(
                    "token create ann --role admin",
                    "token create gone --role viewer",
                    "token revoke gone",
                    "block add --ip 203.0.113.0/24 --reason flood")) {
                Run.at(coordinator, "", command.split(" "));
            }
            lease(coordinator, "us", coordinator::close);
        }
        List<String> firstSnapshot = List.of(raft.resolve("sm").toFile().list());

        Path backup = work.resolve("ledger.backup");
        try (Coordinator coordinator = StoredDataTest.start(data)) {
            Run.at(coordinator, Run.POLICY.replace("api", "revised"), "policy", "apply", "-f", "-");
            Run.at(
                    coordinator,
                    Run.POLICY.replace("api", "revised").replace("6000", "10"),
                    "policy",
                    "apply",
                    "-f",
                    "-");
            Run.at(coordinator, "", "policy", "rollback", "revised", "--to", "1");
            Run.at(coordinator, "", "policy", "delete", "revised");
            lease(coordinator, "eu", () -> {
                Run.at(coordinator, "", "ledger", "verify");
                Run.at(coordinator, "", "cluster", "backup", "-f", backup.toString());
                coordinator.close();
            });
        }
        // As after a crash: the second half is only in the log.
        for (String snapshot : raft.resolve("sm").toFile().list()) {
            if (!firstSnapshot.contains(snapshot)) {
                FileUtils.deleteFully(raft.resolve("sm").resolve(snapshot));
            }
        }
        for (String scratch : List.of("rows", "native", "headgate.lock", "raft/" + RaftFiles.GROUP + "/in_use.lock")) {
            FileUtils.deleteFully(data.resolve(scratch));
        }

        Path fixture = StoredDataTest.FIXTURES.resolve("format-" + StoredFormat.VERSION);
        FileUtils.deleteFully(fixture);
        StoredDataTest.copy(data, fixture.resolve("data"));
        Files.copy(backup, fixture.resolve("ledger.backup"));
        try (Coordinator coordinator = StoredDataTest.start(data)) {
            ObjectNode answers = StoredDataTest.answers(coordinator);
            assertThat(answers.get("ledger show").get("accounts"))
                    .as("a key's account with no lease would close once its window has passed: run this again")
                    .allMatch(account -> account.get("key").isNull()
                            || !account.get("leases").isEmpty());
            Files.writeString(fixture.resolve("answers.json"), answers.toPrettyString() + "\n");
        }
    }

    /**
     * Has two agents lease from every policy, and one of them outgrow its slice. {@code stop} must stop the
     * coordinator, so that the agents cannot return their leases.
     */
    private static void lease(Coordinator coordinator, String region, Runnable stop) {
        List<?> policies = (List<?>)
                Run.at(coordinator, "", "policy", "list", "-o", "json").json("policies");
        try (AgentServer busy = agent(coordinator, region);
                AgentServer idle = agent(coordinator, region)) {
            await().atMost(Program.PATIENCE).until(() -> busy.isReady() && idle.isReady());
            for (Object policy : policies) {
                String request = "{\"tenant_id\": \"in-%s\", \"route\": \"/%s\"}"
                        .formatted(region, ((Map<?, ?>) policy).get("id"));
                for (int i = 0; i < 8; i++) {
                    OpenApi.send(URI.create("http://" + busy.httpAddress() + "/v1/decisions"), null, "POST", request);
                }
            }
            stop.run();
        }
    }

    private static AgentServer agent(Coordinator coordinator, String region) {
        return AgentServer.start(new AgentServerConfig(region, List.of(coordinator.listenAddress()), ANY_PORT, 1_000));
    }
}
