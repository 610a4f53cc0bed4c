package io.headgate.agent.server;

import io.headgate.agent.Decision;
import io.headgate.agent.Limiter;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.agent.http.HeaderStyle;
import io.headgate.agent.http.HttpOutcome;
import io.headgate.serving.Answer;
import io.headgate.serving.Call;
import io.headgate.serving.Problem;
import io.headgate.serving.Responder;
import io.headgate.serving.Response;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * {@code /v1/forward-auth}, by any method. A gateway relays a refusal to its client, so its body names no policy and no
 * reason. All event loops share this.
 */
final class ForwardAuthRoute implements Responder {
    private static final String REFUSAL_STATUS = "refusal_status";
    private static final Set<String> REFUSAL_STATUSES = Set.of("401", "403", "429");
    private static final Response BAD_REFUSAL_STATUS =
            Problem.of(HttpResponseStatus.BAD_REQUEST, REFUSAL_STATUS + ": must be 401, 403 or 429", REFUSAL_STATUS);

    private static final Response ADMITTED = Response.text(HttpResponseStatus.OK, "");
    private static final Response LIMITED =
            Problem.of(HttpResponseStatus.TOO_MANY_REQUESTS, "a rate limit was reached");
    private static final Response BLOCKED = Problem.of(HttpResponseStatus.FORBIDDEN, "this request is blocked");
    private static final Response NOT_READY =
            Problem.of(HttpResponseStatus.SERVICE_UNAVAILABLE, "the rate limiter is starting");

    private final Supplier<@Nullable Limiter> limiter;
    private final DecisionIds ids;
    private final ForwardedRequests requests;
    private final HeaderStyle style;

    /** The limiter is null until the server has started. */
    ForwardAuthRoute(Supplier<@Nullable Limiter> limiter, DecisionIds ids, HttpOptions options) {
        this.limiter = limiter;
        this.ids = ids;
        this.requests = new ForwardedRequests(options.forwardAuthHeaders(), options.trustedProxies());
        this.style = options.headerStyle();
    }

    @Override
    public Answer respond(Call call) {
        // Other parameters are not refused: a gateway may pass on its client's query.
        List<String> asked = call.query().getOrDefault(REFUSAL_STATUS, List.of());
        if (asked.size() > 1 || !REFUSAL_STATUSES.containsAll(asked)) {
            return BAD_REFUSAL_STATUS;
        }
        HttpResponseStatus refusal =
                asked.isEmpty() ? null : HttpResponseStatus.valueOf(Integer.parseInt(asked.get(0)));
        Request request;
        try {
            request = requests.read(call.request().headers(), call::callerAddress);
        } catch (BadRequest e) {
            return disguised(e.problem(), refusal);
        }
        Limiter started = limiter.get();
        Decision decision = new Decision();
        CompletableFuture<Decision> late = started == null ? null : started.tryAcquireOrWait(request, decision);
        return late == null
                ? disguised(write(decision), refusal)
                : new Answer.Later(late.thenApply(made -> disguised(write(made), refusal)));
    }

    private Response write(Decision decision) {
        Response plain = switch (HttpOutcome.status(decision)) {
            case HttpOutcome.ADMITTED -> ADMITTED;
            case HttpOutcome.BLOCKED -> BLOCKED;
            case HttpOutcome.LIMITED -> LIMITED;
            default -> NOT_READY;
        };
        return plain.withHeaders(headers -> {
            HttpOutcome.writeHeaders(decision, style, headers);
            if (decision.reason() != Reason.NOT_READY) {
                headers.accept(
                        "headgate-decision-id",
                        ids.append(new StringBuilder(), decision.id()).toString());
            }
        });
    }

    /** nginx turns any refusal but 401 and 403 into a 500, so the true status travels in a header. */
    private static Response disguised(Response response, @Nullable HttpResponseStatus refusal) {
        return refusal == null || response.status().equals(HttpResponseStatus.OK)
                ? response
                : response.withStatus(refusal)
                        .withHeader(
                                "headgate-status",
                                response.status().codeAsText().toString());
    }
}
