package io.headgate.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.scripted.Policies;
import io.headgate.agent.scripted.ScriptedCoordinator;
import io.headgate.model.stream.AgentMessage;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

final class EmbeddingExampleTest {
    @Test
    @Timeout(120)
    void theExampleInTheManualCompilesRunsAndLetsItsProcessEnd(@TempDir Path folder) throws Exception {
        String manual = Files.readString(Path.of("../../docs/embedding.md"));
        Path source = Files.writeString(folder.resolve("Example.java"), manual.split("```(java)?", -1)[1]);
        try (ScriptedCoordinator coordinator = new ScriptedCoordinator().lease(Policies.daily("tenant", 100), 100)) {
            Process example = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-XX:TieredStopAtLevel=1",
                            "-cp",
                            System.getProperty("java.class.path"),
                            source.toString(),
                            coordinator.address().toString())
                    .redirectErrorStream(true)
                    .start();
            try {
                int exitCode = example.waitFor();
                assertThat(new String(example.getInputStream().readAllBytes(), UTF_8))
                        .contains("search allowed: true", "export: ok", "settled: DONE", "job: ok");
                assertThat(exitCode).isZero();
                assertThat(coordinator.reports).anyMatch(AgentMessage.Report::leaving);
            } finally {
                example.destroyForcibly();
            }
        }
    }
}
