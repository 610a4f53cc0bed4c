package io.headgate.serving;

import io.headgate.model.access.Credential;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpRequest;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One whole request. Use it only until the responder returns: copy out what a late answer needs. */
public final class Call {
    private final Route route;
    private final HttpRequest request;
    private final ByteBuf body;
    private final Client client;
    private final Map<String, String> parameters;
    private final Map<String, List<String>> query;

    Call(
            Route route,
            HttpRequest request,
            ByteBuf body,
            Client client,
            Map<String, String> parameters,
            Map<String, List<String>> query) {
        this.route = route;
        this.request = request;
        this.body = body;
        this.client = client;
        this.parameters = parameters;
        this.query = query;
    }

    public HttpRequest request() {
        return request;
    }

    public ByteBuf body() {
        return body;
    }

    /** The decoded text that stands for {@code {name}} in the route's path. */
    public String parameter(String name) {
        return Objects.requireNonNull(parameters.get(name), name);
    }

    /** The decoded query string. */
    public Map<String, List<String>> query() {
        return query;
    }

    public Credential credential() {
        return client.credential(request, isRelayed());
    }

    /** The IP address at the other end of the connection. */
    public String callerAddress() {
        return client.address();
    }

    boolean isRelayed() {
        return route.relayed();
    }
}
