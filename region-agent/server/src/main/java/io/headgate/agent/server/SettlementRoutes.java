package io.headgate.agent.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.headgate.agent.Limiter;
import io.headgate.agent.Settlement;
import io.headgate.serving.Call;
import io.headgate.serving.Problem;
import io.headgate.serving.Response;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code POST /v1/decisions/{id}/settle} and {@code /release}. All event loops share this. */
final class SettlementRoutes {
    private static final Response.Head OK = Response.Head.of(HttpResponseStatus.OK, "application/json");
    private static final Response DONE = new Response(OK, "{\"result\":\"done\"}\n".getBytes(US_ASCII));
    private static final Response ALREADY_DONE = new Response(OK, "{\"result\":\"already_done\"}\n".getBytes(US_ASCII));
    private static final Response CONFLICT =
            Problem.of(HttpResponseStatus.CONFLICT, "cost: this decision has been settled at another cost", "cost");
    private static final Response NOT_ADMITTED =
            Problem.of(HttpResponseStatus.CONFLICT, "this request was refused, so it has nothing to settle or release");

    private static final FastThreadLocal<RequestReader> READER = new FastThreadLocal<>() {
        @Override
        protected RequestReader initialValue() {
            return new RequestReader();
        }
    };

    private final Supplier<@Nullable Limiter> limiter;
    private final DecisionIds ids;

    /** The limiter is null until the server has started. */
    SettlementRoutes(Supplier<@Nullable Limiter> limiter, DecisionIds ids) {
        this.limiter = limiter;
        this.ids = ids;
    }

    Response settle(Call call) {
        try {
            long cost = READER.get().readCost(call.body());
            return answer(call, (started, id) -> started.settle(id, cost));
        } catch (BadRequest e) {
            return e.problem();
        }
    }

    Response release(Call call) {
        try {
            READER.get().readNothing(call.body());
            return answer(call, Limiter::release);
        } catch (BadRequest e) {
            return e.problem();
        }
    }

    private Response answer(Call call, BiFunction<Limiter, Long, Settlement> action) {
        Limiter started = limiter.get();
        OptionalLong id = ids.parse(call.parameter("id"));
        return switch (started == null || id.isEmpty() ? Settlement.UNKNOWN : action.apply(started, id.getAsLong())) {
            case DONE -> DONE;
            case ALREADY_DONE -> ALREADY_DONE;
            case CONFLICT -> CONFLICT;
            case NOT_ADMITTED -> NOT_ADMITTED;
            case UNKNOWN -> DecisionIds.UNKNOWN;
        };
    }
}
