package io.headgate.chaos.trace;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.chaos.trace.Recording.Arrival;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordingTest {
    @TempDir
    Path folder;

    @Test
    void anAccessLogIsSortedAndItsIdleGapsAreCutBeforeScaling() throws IOException {
        Path log = Files.writeString(folder.resolve("access.log"), """
                192.0.2.2 - - [02/Jan/2020:10:00:10 +0000] "GET /b HTTP/1.1" 200 1
                192.0.2.1 - - [02/Jan/2020:11:00:00 +0100] "GET /a HTTP/1.1" 200 1
                192.0.2.1 - - [03/Jan/2020:10:00:00 +0000] "GET /c HTTP/1.1" 200 1
                """);

        assertThat(Recording.ofAccessLog(log)
                        .compressed(Duration.ofSeconds(30), 10)
                        .arrivals())
                .containsExactly(
                        new Arrival(Duration.ofSeconds(0), "192.0.2.1", 1),
                        new Arrival(Duration.ofSeconds(1), "192.0.2.2", 1),
                        new Arrival(Duration.ofSeconds(4), "192.0.2.1", 1));
    }

    @Test
    void anLlmRequestCostsItsContextTokens() throws IOException {
        Path csv = Files.writeString(
                folder.resolve("llm.csv"),
                "TIMESTAMP,ContextTokens,GeneratedTokens\r\n2020-01-02 10:00:00.1234567,70,8\r\n");

        assertThat(Recording.ofLlmRequests(csv).arrivals()).containsExactly(new Arrival(Duration.ZERO, "/llm", 70));
    }
}
