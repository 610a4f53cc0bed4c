package io.headgate.agent.server;

import io.headgate.serving.Problem;
import io.headgate.serving.Response;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.OptionalLong;

/** Decision ids as text: 96 random bits for this run of the agent, and the limiter's number for the decision. */
final class DecisionIds {
    static final Response UNKNOWN = Problem.of(
            HttpResponseStatus.NOT_FOUND,
            "this agent has no such decision: ask the agent that made it, which keeps only its latest ones, and none from before a restart");

    private static final int RANDOM_BYTES = 12;

    private final String prefix;

    DecisionIds() {
        byte[] random = new byte[RANDOM_BYTES];
        new SecureRandom().nextBytes(random);
        prefix = HexFormat.of().formatHex(random) + "-";
    }

    StringBuilder append(StringBuilder text, long id) {
        return text.append(prefix).append(id);
    }

    /** Empty unless this run of this agent could have given it. */
    OptionalLong parse(String text) {
        String number = text.startsWith(prefix) ? text.substring(prefix.length()) : "";
        return number.matches("[0-9]{1,18}") ? OptionalLong.of(Long.parseLong(number)) : OptionalLong.empty();
    }
}
