package io.headgate.serving;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a request's handler. It does not change once made, so all event loops share it. */
final class Router {
    private static final Logger LOG = LoggerFactory.getLogger(Router.class);
    private static final Pattern AROUND_THE_PATH = Pattern.compile("^https?://[^/?]*|\\?.*", Pattern.DOTALL);

    private final Map<String, Map<HttpMethod, Route.Handler>> paths = new HashMap<>();
    private final Response notFound;

    Router(List<Route> routes) {
        for (Route route : routes) {
            Map<HttpMethod, Route.Handler> methods = paths.computeIfAbsent(route.path(), path -> new LinkedHashMap<>());
            methods.put(route.method(), route.handler());
            if (route.method().equals(HttpMethod.GET)) {
                methods.put(HttpMethod.HEAD, route.handler());
            }
        }
        notFound = Problem.of(
                HttpResponseStatus.NOT_FOUND,
                "no such path; this server has " + String.join(", ", new TreeSet<>(paths.keySet())));
    }

    Answer answer(HttpRequest request, ByteBuf body) {
        Map<HttpMethod, Route.Handler> methods = paths.get(request.uri());
        if (methods == null) {
            methods = paths.get(AROUND_THE_PATH.matcher(request.uri()).replaceAll(""));
        }
        if (methods == null) {
            return notFound;
        }
        Route.Handler handler = methods.get(request.method());
        if (handler == null) {
            String allowed = methods.keySet().stream().map(HttpMethod::name).collect(Collectors.joining(", "));
            return Problem.of(HttpResponseStatus.METHOD_NOT_ALLOWED, "this path takes " + allowed)
                    .withHeader("allow", allowed);
        }
        try {
            return handler.handle(request, body);
        } catch (RuntimeException e) {
            return failed(e);
        }
    }

    static Response failed(Throwable cause) {
        LOG.error("An HTTP handler failed", cause);
        return Problem.of(HttpResponseStatus.INTERNAL_SERVER_ERROR, "the request failed; see the server's log");
    }
}
