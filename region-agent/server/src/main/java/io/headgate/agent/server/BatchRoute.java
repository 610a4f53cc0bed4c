package io.headgate.agent.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headgate.agent.Decision;
import io.headgate.agent.Limiter;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.serving.Answer;
import io.headgate.serving.Call;
import io.headgate.serving.Responder;
import io.headgate.serving.Response;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * {@code POST /v1/decisions/batch}. It reads the whole batch before it decides, so that bad input spends nothing. All
 * event loops share this, and each has working memory of its own.
 */
final class BatchRoute implements Responder {
    static final int MAX_BODY_BYTES = 1 << 20;

    private record Workspace(RequestReader reader, Decision decision, StringBuilder json) {}

    /** A decision that is still to come, and where it belongs in the text of the others. */
    private record Gap(int offset, CompletableFuture<Decision> decision) {}

    private static final Response.Head OK = Response.Head.of(HttpResponseStatus.OK, "application/json");
    private static final FastThreadLocal<Workspace> WORKSPACE = new FastThreadLocal<>() {
        @Override
        protected Workspace initialValue() {
            return new Workspace(new RequestReader(), new Decision(), new StringBuilder());
        }
    };

    private final Supplier<@Nullable Limiter> limiter;
    private final DecisionIds ids;

    /** The limiter is null until the server has started. */
    BatchRoute(Supplier<@Nullable Limiter> limiter, DecisionIds ids) {
        this.limiter = limiter;
        this.ids = ids;
    }

    @Override
    public Answer respond(Call call) {
        Workspace own = WORKSPACE.get();
        List<Request> requests;
        try {
            requests = own.reader().readBatch(call.body());
        } catch (BadRequest e) {
            return e.problem();
        }
        Limiter started = limiter.get();
        return started == null ? DecisionWriter.NOT_READY : decide(started, requests, own.decision(), own.json());
    }

    private Answer decide(Limiter started, List<Request> requests, Decision decision, StringBuilder json) {
        List<Gap> gaps = new ArrayList<>();
        json.setLength(0);
        json.append("{\"decisions\":[");
        for (int i = 0; i < requests.size(); i++) {
            if (i > 0) {
                json.append(',');
            }
            CompletableFuture<Decision> late = started.tryAcquireOrWait(requests.get(i), decision);
            if (late != null) {
                gaps.add(new Gap(json.length(), late));
            } else if (decision.reason() == Reason.NOT_READY) {
                // Only the first can meet this, since a limiter never loses its policies.
                return DecisionWriter.NOT_READY;
            } else {
                DecisionWriter.append(json, decision, ids);
            }
        }
        String known = json.append("]}\n").toString();
        if (gaps.isEmpty()) {
            return new Response(OK, known.getBytes(ISO_8859_1));
        }
        return new Answer.Later(
                CompletableFuture.allOf(gaps.stream().map(Gap::decision).toArray(CompletableFuture<?>[]::new))
                        .thenApply(all -> filled(known, gaps)));
    }

    private Response filled(String known, List<Gap> gaps) {
        StringBuilder json = new StringBuilder();
        int copied = 0;
        for (Gap gap : gaps) {
            DecisionWriter.append(
                    json.append(known, copied, gap.offset()), gap.decision().join(), ids);
            copied = gap.offset();
        }
        return new Response(
                OK, json.append(known, copied, known.length()).toString().getBytes(ISO_8859_1));
    }
}
