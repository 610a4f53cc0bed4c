package io.headgate.agent.server;

import io.headgate.agent.Decision;
import io.headgate.agent.Limiter;
import io.headgate.agent.Request;
import io.headgate.serving.Answer;
import io.headgate.serving.Problem;
import io.headgate.serving.Route;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code POST /v1/decisions}. All event loops share this, and each has working memory of its own. */
final class DecisionRoute implements Route.Handler {
    private record Workspace(RequestReader reader, Decision decision, DecisionWriter writer) {}

    private static final FastThreadLocal<Workspace> WORKSPACE = new FastThreadLocal<>() {
        @Override
        protected Workspace initialValue() {
            return new Workspace(new RequestReader(), new Decision(), new DecisionWriter());
        }
    };

    private final Supplier<@Nullable Limiter> limiter;

    /** The limiter is null until the server has started. */
    DecisionRoute(Supplier<@Nullable Limiter> limiter) {
        this.limiter = limiter;
    }

    @Override
    public Answer handle(HttpRequest http, ByteBuf body) {
        Workspace own = WORKSPACE.get();
        Request request;
        try {
            request = own.reader().read(body);
        } catch (BadRequest e) {
            return Problem.of(HttpResponseStatus.BAD_REQUEST, e.detail(), e.field());
        }
        Limiter started = limiter.get();
        if (started == null) {
            return DecisionWriter.NOT_READY;
        }
        CompletableFuture<Decision> late = started.tryAcquireOrWait(request, own.decision());
        return late == null
                ? own.writer().write(own.decision())
                : new Answer.Later(
                        late.thenApply(decision -> WORKSPACE.get().writer().write(decision)));
    }
}
