package io.headgate.agent.server;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.headgate.agent.Explanation;
import io.headgate.agent.Limiter;
import io.headgate.serving.Response;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code GET /v1/decisions/{decision_id}}. */
final class Explanations {
    private static final JsonFactory JSON = new JsonFactory();
    private static final Response.Head FOUND = Response.Head.of(HttpResponseStatus.OK, "application/json");

    private final Supplier<@Nullable Limiter> limiter;
    private final DecisionIds ids;

    Explanations(Supplier<@Nullable Limiter> limiter, DecisionIds ids) {
        this.limiter = limiter;
        this.ids = ids;
    }

    Response answer(String decisionId) {
        Limiter started = limiter.get();
        OptionalLong id = ids.parse(decisionId);
        Explanation why = started == null || id.isEmpty() ? null : started.explain(id.getAsLong());
        if (why == null) {
            return DecisionIds.UNKNOWN;
        }
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(body)) {
            write(decisionId, why, json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Response(FOUND, body.toByteArray());
    }

    private static void write(String decisionId, Explanation why, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("decision_id", decisionId);
        json.writeStringField("at", why.at().toString());
        json.writeBooleanField("allowed", why.reason().admits());
        json.writeStringField("reason", why.reason().wireName());
        json.writeNumberField("cost", why.cost());
        writeUnlessNegative(json, "retry_after_ms", why.retryAfterMillis());
        json.writeBooleanField("waited", why.waited());
        json.writeArrayFieldStart("policies");
        for (Explanation.Finding finding : why.policies()) {
            json.writeStartObject();
            json.writeStringField("policy_id", finding.policyId());
            json.writeNumberField("version", finding.version());
            json.writeStringField("action", finding.action().name().toLowerCase(Locale.ROOT));
            json.writeStringField("key_digest", finding.key());
            json.writeStringField("verdict", finding.verdict().wireName());
            writeUnlessNegative(json, "local_tokens", finding.tokens());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
        json.writeRaw('\n');
    }

    private static void writeUnlessNegative(JsonGenerator json, String field, long value) throws IOException {
        if (value < 0) {
            json.writeNullField(field);
        } else {
            json.writeNumberField(field, value);
        }
    }
}
