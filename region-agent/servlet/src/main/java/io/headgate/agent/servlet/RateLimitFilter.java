package io.headgate.agent.servlet;

import io.headgate.agent.Decision;
import io.headgate.agent.Limiter;
import io.headgate.agent.Request;
import io.headgate.agent.http.HeaderStyle;
import io.headgate.agent.http.HttpAttributes;
import io.headgate.agent.http.HttpOutcome;
import io.headgate.agent.http.Routes;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * Decides each request once, before the rest of the chain, and ends its concurrency holds when the response is complete.
 * The request's thread may wait for a lease, for up to the policy's {@code max_wait}. It does not close the limiter.
 */
public final class RateLimitFilter implements Filter {
    /** The name of the request attribute that holds the {@link Decision}. */
    public static final String DECISION = Decision.class.getName();

    private final Limiter limiter;
    private final HeaderStyle style;
    private final BiConsumer<HttpServletRequest, Request> describe;

    /**
     * @param describe adds to a request that has its route, address, method, host and authenticated user. If it throws
     *     {@link IllegalArgumentException}, the client gets 400
     */
    public RateLimitFilter(Limiter limiter, HeaderStyle style, BiConsumer<HttpServletRequest, Request> describe) {
        this.limiter = limiter;
        this.style = style;
        this.describe = describe;
    }

    @Override
    public void doFilter(ServletRequest in, ServletResponse out, FilterChain chain)
            throws IOException, ServletException {
        // A forward, an error page or an asynchronous dispatch belongs to a request that has had its decision.
        if (in.getDispatcherType() == DispatcherType.REQUEST
                && in instanceof HttpServletRequest http
                && out instanceof HttpServletResponse response) {
            decide(http, response, chain);
        } else {
            chain.doFilter(in, out);
        }
    }

    private void decide(HttpServletRequest http, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Request request;
        try {
            request = read(http);
        } catch (IllegalArgumentException e) {
            response.sendError(HttpServletResponse.SC_BAD_REQUEST, e.getMessage());
            return;
        }
        Decision decision = limiter.tryAcquireAsync(request).join();
        http.setAttribute(DECISION, decision);
        HttpOutcome.writeHeaders(decision, style, response::setHeader);
        if (!decision.allowed()) {
            response.sendError(HttpOutcome.status(decision));
            return;
        }
        try {
            chain.doFilter(http, response);
        } finally {
            if (decision.holds() && http.isAsyncStarted()) {
                http.getAsyncContext().addListener(new Release(limiter, decision.id()));
            } else if (decision.holds()) {
                limiter.release(decision.id());
            }
        }
    }

    private Request read(HttpServletRequest http) {
        Request request = new Request().route(Routes.of(http.getRequestURI())).user(http.getRemoteUser());
        HttpAttributes.peer(request, Objects.requireNonNullElse(http.getRemoteAddr(), ""));
        HttpAttributes.method(request, http.getMethod());
        HttpAttributes.host(request, http.getServerName());
        describe.accept(http, request);
        return request;
    }

    /** The container completes a request after a timeout or an error too. */
    private record Release(Limiter limiter, long decisionId) implements AsyncListener {
        @Override
        public void onComplete(AsyncEvent event) {
            limiter.release(decisionId);
        }

        /** The container forgets its listeners when a request goes asynchronous again. */
        @Override
        public void onStartAsync(AsyncEvent event) {
            event.getAsyncContext().addListener(this);
        }

        @Override
        public void onTimeout(AsyncEvent event) {}

        @Override
        public void onError(AsyncEvent event) {}
    }
}
