package io.headgate.cli.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
    @Test
    void itAppearsAfterASecondRedrawsOncePerPercentAndLeavesNothing() {
        StringWriter screen = new StringWriter();
        AtomicLong nanos = new AtomicLong();
        try (ProgressBar bar = new ProgressBar(new PrintWriter(screen), nanos::get)) {
            bar.stage("reading", 1_000);
            bar.reached(100);
            nanos.set(1_000_000_000);
            bar.reached(500);
            bar.reached(501);
        }

        assertThat(screen).hasToString("\r\033[Kreading [" + "#".repeat(15) + ".".repeat(15) + "] 50%\r\033[K");
    }
}
