package io.headgate.agent.server.envoy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import io.headgate.agent.Decision;
import io.headgate.agent.Limiter;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.agent.server.envoy.wire.RateLimitWire.RateLimitRequest;
import io.headgate.serving.Answer;
import io.headgate.serving.Call;
import io.headgate.serving.Problem;
import io.headgate.serving.Response;
import io.headgate.serving.Route;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What Envoy's rate limit service has on its HTTP port. */
public final class EnvoyRoutes {
    private static final Response.Head ADMITTED = Response.Head.of(HttpResponseStatus.OK, "application/json");
    private static final Response.Head REFUSED =
            Response.Head.of(HttpResponseStatus.TOO_MANY_REQUESTS, "application/json");
    private static final Response NOT_READY = Problem.of(
            HttpResponseStatus.SERVICE_UNAVAILABLE, "this agent has not yet had the policies from a coordinator");
    private static final JsonFactory STRICT = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();
    private static final Pattern UNKNOWN_FIELD = Pattern.compile("Cannot find field: (\\w{1,64}) in message.*");

    private EnvoyRoutes() {}

    /** {@code POST /json}. The limiter is null until the server has started. */
    public static Route json(Supplier<@Nullable Limiter> limiter) {
        return new Route(HttpMethod.POST, "/json", call -> decide(call, limiter.get()));
    }

    /** {@code GET /healthcheck}. */
    public static Route healthcheck(BooleanSupplier ready) {
        Response ok = Response.text(HttpResponseStatus.OK, "OK");
        Response failure = Response.text(HttpResponseStatus.SERVICE_UNAVAILABLE, "not ready");
        return new Route(HttpMethod.GET, "/healthcheck", call -> ready.getAsBoolean() ? ok : failure);
    }

    private static Answer decide(Call call, @Nullable Limiter limiter) {
        Request request;
        try {
            RateLimitRequest.Builder wire = RateLimitRequest.newBuilder();
            String body = call.body().toString(UTF_8);
            requireOneValue(body);
            JsonFormat.parser().merge(body, wire);
            request = RateLimitMapping.request(wire.build());
        } catch (IOException e) {
            return malformed(e);
        } catch (IllegalArgumentException e) {
            return Problem.of(HttpResponseStatus.BAD_REQUEST, String.valueOf(e.getMessage()));
        }
        if (limiter == null) {
            return NOT_READY;
        }
        Decision decision = new Decision();
        CompletableFuture<Decision> late = limiter.tryAcquireOrWait(request, decision);
        return late == null ? write(decision) : new Answer.Later(late.thenApply(EnvoyRoutes::write));
    }

    /** Protobuf's parser ignores what follows the first value, and takes the last of two fields with one name. */
    private static void requireOneValue(String body) throws IOException {
        try (JsonParser json = STRICT.createParser(body)) {
            json.nextToken();
            if (json.skipChildren().nextToken() != null) {
                throw new IOException("more than one value");
            }
        }
    }

    /** The library's own messages quote values, which may be credentials. */
    private static Response malformed(IOException cause) {
        Matcher unknown = UNKNOWN_FIELD.matcher(String.valueOf(cause.getMessage()));
        return unknown.matches()
                ? Problem.of(HttpResponseStatus.BAD_REQUEST, unknown.group(1) + ": unknown field", unknown.group(1))
                : Problem.of(
                        HttpResponseStatus.BAD_REQUEST,
                        "the body is not a RateLimitRequest in JSON, like"
                                + " {\"domain\": \"edge\", \"descriptors\": [{\"entries\": [{\"key\": \"user\", \"value\": \"ann\"}]}]}");
    }

    private static Response write(Decision decision) {
        if (decision.reason() == Reason.NOT_READY) {
            return NOT_READY;
        }
        try {
            String json =
                    JsonFormat.printer().omittingInsignificantWhitespace().print(RateLimitMapping.response(decision));
            return new Response(decision.allowed() ? ADMITTED : REFUSED, json.getBytes(UTF_8));
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException(e);
        }
    }
}
