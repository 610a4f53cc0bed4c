package io.headgate.agent.server;

import io.headgate.agent.Decision;
import io.headgate.agent.Limiter;
import io.headgate.agent.Request;
import io.headgate.agent.http.HeaderStyle;
import io.headgate.serving.Answer;
import io.headgate.serving.Call;
import io.headgate.serving.Responder;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code POST /v1/decisions}. All event loops share this, and each has working memory of its own. */
final class DecisionRoute implements Responder {
    private record Workspace(RequestReader reader, Decision decision, DecisionWriter writer) {}

    private static final FastThreadLocal<Workspace> WORKSPACE = new FastThreadLocal<>() {
        @Override
        protected Workspace initialValue() {
            return new Workspace(new RequestReader(), new Decision(), new DecisionWriter());
        }
    };

    private final Supplier<@Nullable Limiter> limiter;

    private final DecisionIds ids;
    private final HeaderStyle style;

    /** The limiter is null until the server has started. */
    DecisionRoute(Supplier<@Nullable Limiter> limiter, DecisionIds ids, HeaderStyle style) {
        this.ids = ids;
        this.style = style;
        this.limiter = limiter;
    }

    @Override
    public Answer respond(Call call) {
        Workspace own = WORKSPACE.get();
        Request request;
        try {
            request = own.reader().read(call.body());
        } catch (BadRequest e) {
            return e.problem();
        }
        Limiter started = limiter.get();
        if (started == null) {
            return DecisionWriter.NOT_READY;
        }
        CompletableFuture<Decision> late = started.tryAcquireOrWait(request, own.decision());
        return late == null
                ? own.writer().write(own.decision(), ids, style)
                : new Answer.Later(
                        late.thenApply(decision -> WORKSPACE.get().writer().write(decision, ids, style)));
    }
}
