package io.headgate.policyfile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.headgate.model.policy.Policy;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

final class Samples {
    /** Five lines, so a field that is appended is on line 6. */
    static final String BASIC = """
            policies:
              - id: api
                scope: tenant
                sustained_rate: 100/minute
                burst_capacity: 10
            """;

    private Samples() {}

    static String basicWith(String field) {
        return BASIC + "    " + field + "\n";
    }

    static PolicyFile read(byte[] bytes) {
        try {
            return PolicyFile.read("p.yaml", new ByteArrayInputStream(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static PolicyFile read(String text) {
        return read(text.getBytes(UTF_8));
    }

    static Policy first(String text) {
        return read(text).policies().get(0).policy();
    }

    static String refusal(String text) {
        PolicyFileException refusal = catchThrowableOfType(PolicyFileException.class, () -> read(text));
        return refusal == null ? "accepted" : refusal.getMessage();
    }
}
