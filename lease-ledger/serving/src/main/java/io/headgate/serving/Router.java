package io.headgate.serving;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a request's responder. It does not change once made, so all event loops share it. */
final class Router {
    private static final Logger LOG = LoggerFactory.getLogger(Router.class);
    private static final Pattern BEFORE_THE_PATH = Pattern.compile("^https?://[^/?]*");

    /** What follows is a client's own path and query, which a gateway has appended, and is not for this server to read. */
    private static final String QUOTED_TARGET = "original=";

    private record Resource(List<String> segments, Map<HttpMethod, Route> methods) {
        @Nullable
        Route route(HttpMethod method) {
            Route route = methods.get(method);
            return route != null ? route : methods.get(Route.ANY_METHOD);
        }

        /** The path's parameters, or null if it is another path. */
        @Nullable
        Map<String, String> match(List<String> given) {
            if (given.size() != segments.size()) {
                return null;
            }
            Map<String, String> parameters = new HashMap<>();
            for (int i = 0; i < given.size(); i++) {
                String segment = segments.get(i);
                if (segment.startsWith("{") && !given.get(i).isEmpty()) {
                    parameters.put(segment.substring(1, segment.length() - 1), given.get(i));
                } else if (!segment.equals(given.get(i))) {
                    return null;
                }
            }
            return parameters;
        }
    }

    private final Map<String, Resource> exact = new HashMap<>();
    private final Map<String, Resource> templates = new LinkedHashMap<>();
    private final Response notFound;

    Router(List<Route> routes) {
        TreeSet<String> paths = new TreeSet<>();
        for (Route route : routes) {
            paths.add(route.path());
            Map<HttpMethod, Route> methods = (route.path().contains("{") ? templates : exact)
                    .computeIfAbsent(
                            route.path(), path -> new Resource(List.of(path.split("/", -1)), new LinkedHashMap<>()))
                    .methods();
            methods.put(route.method(), route);
            if (route.method().equals(HttpMethod.GET)) {
                methods.put(HttpMethod.HEAD, route);
            }
        }
        notFound =
                Problem.of(HttpResponseStatus.NOT_FOUND, "no such path; this server has " + String.join(", ", paths));
    }

    /** The route's own cap, or zero. */
    int maxBodyBytes(HttpRequest request) {
        Route route = plainRoute(request);
        return route == null ? 0 : route.maxBodyBytes();
    }

    Answer answer(HttpRequest request, ByteBuf body, Client client) {
        Route route = plainRoute(request);
        return route != null
                ? respond(route, new Call(route, request, body, client, Map.of(), Map.of()))
                : search(request, body, client);
    }

    private @Nullable Route plainRoute(HttpRequest request) {
        Resource plain = exact.get(request.uri());
        return plain == null ? null : plain.route(request.method());
    }

    private Answer search(HttpRequest request, ByteBuf body, Client client) {
        QueryStringDecoder target =
                new QueryStringDecoder(BEFORE_THE_PATH.matcher(request.uri()).replaceFirst(""));
        List<String> segments;
        Map<String, List<String>> query;
        try {
            // Split first, since an escaped slash belongs to its segment.
            segments = Stream.of(target.rawPath().split("/", -1))
                    .map(segment -> new QueryStringDecoder(segment).path())
                    .toList();
            query = target.rawQuery().startsWith(QUOTED_TARGET) ? Map.of() : target.parameters();
        } catch (IllegalArgumentException e) {
            return Problem.of(HttpResponseStatus.BAD_REQUEST, "a % in the path or query needs two hexadecimal digits");
        }
        Resource plain = exact.get(target.rawPath());
        List<Resource> matching = plain != null
                ? List.of(plain)
                : templates.values().stream()
                        .filter(resource -> resource.match(segments) != null)
                        .toList();
        for (Resource resource : matching) {
            Route route = resource.route(request.method());
            Map<String, String> parameters = resource.match(segments);
            if (route != null && parameters != null) {
                return respond(route, new Call(route, request, body, client, parameters, query));
            }
        }
        return matching.isEmpty() ? notFound : wrongMethod(matching);
    }

    private static Response wrongMethod(List<Resource> matching) {
        String allowed = matching.stream()
                .flatMap(resource -> resource.methods().keySet().stream())
                .map(HttpMethod::name)
                .distinct()
                .collect(Collectors.joining(", "));
        return Problem.of(HttpResponseStatus.METHOD_NOT_ALLOWED, "this path takes " + allowed)
                .withHeader("allow", allowed);
    }

    private static Answer respond(Route route, Call call) {
        try {
            return route.responder().respond(call);
        } catch (RuntimeException e) {
            return failed(e);
        }
    }

    static Response failed(Throwable cause) {
        LOG.error("An HTTP handler failed", cause);
        return Problem.of(HttpResponseStatus.INTERNAL_SERVER_ERROR, "the request failed; see the server's log");
    }
}
