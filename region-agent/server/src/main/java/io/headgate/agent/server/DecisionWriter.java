package io.headgate.agent.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.agent.http.HeaderStyle;
import io.headgate.agent.http.HttpOutcome;
import io.headgate.serving.Problem;
import io.headgate.serving.Response;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.stream.IntStream;

/** Turns decisions into responses. One thread owns each writer. */
final class DecisionWriter {

    static final Response NOT_READY = Problem.of(
                    HttpResponseStatus.SERVICE_UNAVAILABLE,
                    "this agent has no policies: it has not yet heard from a coordinator")
            .withHeader("retry-after", "1");

    private static final String JSON = "application/json";
    private static final Response.Head ADMITTED = Response.Head.of(HttpResponseStatus.OK, JSON);
    private static final Response.Head LIMITED = Response.Head.of(HttpResponseStatus.TOO_MANY_REQUESTS, JSON);

    private static final Response.Head BLOCKED = Response.Head.of(HttpResponseStatus.FORBIDDEN, JSON);

    /** A flood is mostly refusals, so those with a short wait are encoded once. */
    private static final Response.Head[] LIMITED_FOR_SECONDS =
            IntStream.rangeClosed(0, 60).mapToObj(DecisionWriter::limitedFor).toArray(Response.Head[]::new);

    private final StringBuilder json = new StringBuilder(256);

    Response write(Decision decision, DecisionIds ids, HeaderStyle style) {
        if (decision.reason() == Reason.NOT_READY) {
            return NOT_READY;
        }
        json.setLength(0);
        append(json, decision, ids);
        Response response =
                new Response(head(decision), json.append('\n').toString().getBytes(ISO_8859_1));
        return style == HeaderStyle.NONE ? response : response.withHeaders(headers -> style.write(decision, headers));
    }

    static void append(StringBuilder json, Decision decision, DecisionIds ids) {
        json.append(decision.allowed() ? "{\"allowed\":true" : "{\"allowed\":false");
        number(json, ",\"retry_after_ms\":", decision.retryAfterMillis());
        String policyId = decision.policyId();
        if (policyId == null) {
            json.append(",\"policy_id\":null");
        } else {
            // Policy admits no id with a character that JSON escapes.
            json.append(",\"policy_id\":\"").append(policyId).append('"');
        }
        ids.append(json.append(",\"decision_id\":\""), decision.id());
        json.append("\",\"reason\":\"").append(decision.reason().wireName());
        number(json, "\",\"remaining\":", decision.remaining());
        if (decision.shadowDeniedBy() != null) {
            json.append(",\"shadow_denied_by\":\"")
                    .append(decision.shadowDeniedBy())
                    .append('"');
        }
        json.append('}');
    }

    private static void number(StringBuilder json, String key, long valueOrNegative) {
        if (valueOrNegative < 0) {
            json.append(key).append("null");
        } else {
            json.append(key).append(valueOrNegative);
        }
    }

    private static Response.Head head(Decision decision) {
        int status = HttpOutcome.status(decision);
        if (status != HttpOutcome.LIMITED) {
            return status == HttpOutcome.ADMITTED ? ADMITTED : BLOCKED;
        }
        long seconds = HttpOutcome.retryAfterSeconds(decision);
        if (seconds < 0) {
            return LIMITED;
        }
        return seconds < LIMITED_FOR_SECONDS.length ? LIMITED_FOR_SECONDS[(int) seconds] : limitedFor(seconds);
    }

    private static Response.Head limitedFor(long seconds) {
        return LIMITED.with("retry-after", Long.toString(seconds));
    }
}
