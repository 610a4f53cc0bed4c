package io.headgate.serving;

import org.jspecify.annotations.Nullable;

/** A check that comes before a responder. It runs on an event loop, so it must not block. */
@FunctionalInterface
public interface Gate {
    /** Null if the call may pass. */
    @Nullable
    Response refusal(Call call);

    default Responder before(Responder responder) {
        return call -> {
            Response refusal = refusal(call);
            return refusal != null ? refusal : responder.respond(call);
        };
    }
}
