package io.headgate.agent.server;

import io.headgate.serving.Problem;
import io.headgate.serving.Response;
import io.netty.handler.codec.http.HttpResponseStatus;
import org.jspecify.annotations.Nullable;

/** Why a body is not a request. It names the place and never repeats a value, which may be a credential. */
final class BadRequest extends Exception {
    private static final long serialVersionUID = 1;

    private final @Nullable String field;
    private final String cause;

    BadRequest(@Nullable String field, String cause) {
        super(null, null, false, false);
        this.field = field;
        this.cause = cause;
    }

    @Nullable
    String field() {
        return field;
    }

    /** The same fault, in a request that is at this place in a larger body. */
    BadRequest within(String place) {
        return field == null ? new BadRequest(place, cause) : new BadRequest(place + "." + field, cause);
    }

    Response problem() {
        return Problem.of(HttpResponseStatus.BAD_REQUEST, detail(), field);
    }

    String detail() {
        return field == null || cause.startsWith(field + " ") ? cause : field + ": " + cause;
    }
}
