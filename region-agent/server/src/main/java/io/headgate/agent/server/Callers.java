package io.headgate.agent.server;

import io.headgate.agent.Limiter;
import io.headgate.model.access.Credential;
import io.headgate.model.access.Role;
import io.headgate.serving.Call;
import io.headgate.serving.Gate;
import io.headgate.serving.Problem;
import io.headgate.serving.Response;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Who may use an agent whose listener asks for credentials. */
final class Callers implements Gate {
    private static final String NEEDED = "this needs a token or a client certificate with the role caller";
    private static final Response UNKNOWN = Problem.unauthorized(NEEDED);
    private static final Response WRONG_ROLE = Problem.of(HttpResponseStatus.FORBIDDEN, NEEDED);
    private static final Response CANNOT_TELL = Problem.of(
            HttpResponseStatus.SERVICE_UNAVAILABLE, "this agent cannot check the token until a coordinator answers");

    private final Supplier<@Nullable Limiter> limiter;

    /** The limiter is null until the server has started. */
    Callers(Supplier<@Nullable Limiter> limiter) {
        this.limiter = limiter;
    }

    @Override
    public @Nullable Response refusal(Call call) {
        return refusal(call.credential());
    }

    /** OK, or else the status of the refusal. */
    HttpResponseStatus statusFor(Credential credential) {
        Response refusal = refusal(credential);
        return refusal == null ? HttpResponseStatus.OK : refusal.status();
    }

    private @Nullable Response refusal(Credential credential) {
        if (credential instanceof Credential.Certified certified) {
            return certified.identity().role() == Role.CALLER ? null : WRONG_ROLE;
        }
        if (isKnownToken(credential)) {
            return null;
        }
        Limiter started = limiter.get();
        return credential instanceof Credential.Token && (started == null || !started.isReady())
                ? CANNOT_TELL
                : UNKNOWN;
    }

    boolean mayScrape(Credential credential) {
        return credential instanceof Credential.Certified || isKnownToken(credential);
    }

    private boolean isKnownToken(Credential credential) {
        Limiter started = limiter.get();
        return credential instanceof Credential.Token token && started != null && started.knowsCaller(token.hash());
    }
}
