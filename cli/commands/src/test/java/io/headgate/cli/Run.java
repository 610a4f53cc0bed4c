package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import io.headgate.coordinator.Coordinator;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/** One command, run in this process. */
record Run(int exitCode, String out, String err) {
    static final String POLICY = """
            policies:
              - id: api
                scope: tenant
                sustained_rate: 30000/minute
                burst_capacity: 6000
            """;

    static Run of(String... args) {
        return with(Map.of(), "", args);
    }

    /** An operator's command that must succeed. */
    static Run at(Coordinator coordinator, String input, String... args) {
        return with(
                        Map.of(
                                "HEADGATE_COORDINATORS",
                                coordinator.listenAddress().toString(),
                                "HEADGATE_TIMEOUT",
                                "60s"),
                        input,
                        args)
                .succeeded();
    }

    static Run with(Map<String, String> environment, String input, String... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exitCode = Main.run(
                args,
                environment,
                new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)),
                new PrintWriter(out, true),
                new PrintWriter(err, true));
        return new Run(exitCode, out.toString(), err.toString());
    }

    Run succeeded() {
        assertThat(exitCode).as(err).isZero();
        return this;
    }

    /** The value at a path of field names and indexes in the output. */
    @SuppressWarnings("unchecked")
    Object json(Object... path) {
        try {
            Object value = JSON.std.anyFrom(out);
            for (Object step : path) {
                value = step instanceof Integer index
                        ? ((List<Object>) value).get(index)
                        : ((Map<Object, Object>) value).get(step);
            }
            return value;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
