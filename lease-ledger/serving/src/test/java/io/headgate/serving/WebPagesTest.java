package io.headgate.serving;

import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.Endpoint;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.handler.codec.http.HttpMethod;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class WebPagesTest {
    private static final HttpListener ADMIN = options().start();
    private static final HttpListener DECISIONS = options().takeAnyContentType().start();

    @AfterAll
    static void stop() {
        ADMIN.close();
        DECISIONS.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # method | host        | origin              | content type                      | body | admin | decisions
            POST   | 127.0.0.1:1   |                     | application/json                  | {}   | 200   | 200
            POST   | LOCALHOST     |                     |                                   |      | 200   | 200
            GET    | [::1]:1       |                     |                                   |      | 200   | 200
            PUT    | localhost:1   |                     | application/x-www-form-urlencoded | {}   | 200   | 200
            POST   | localhost:1   | http://localhost:1  | application/json                  | {}   | 200   | 200
            POST   | localhost:1   |                     | application/x-www-form-urlencoded | {}   | 415   | 200
            POST   | localhost:1   |                     | TEXT/plain ; charset=utf-8        | {}   | 415   | 200
            POST   | localhost:1   |                     | multipart/form-data; boundary=b   |      | 415   | 200
            POST   | localhost:1   |                     |                                   | {}   | 415   | 200
            PUT    | localhost:1   |                     | text/plain                        | {}   | 415   | 200
            POST   | localhost:1   | https://a.example   | text/plain                        | {}   | 403   | 403
            POST   | localhost:1   | http://localhost:2  | application/json                  | {}   | 403   | 403
            POST   | localhost:1   | null                |                                   |      | 403   | 403
            POST   | a.example:1   | http://a.example:1  | application/json                  | {}   | 403   | 403
            GET    | a.example:1   |                     |                                   |      | 403   | 403
            GET    | localhost.a.example |               |                                   |      | 403   | 403
            GET    | 127.0.0.1.a.example |               |                                   |      | 403   | 403
            POST   | proxy.example |                     | application/json                  | {}   | 403   | 200
            """)
    void whatOnlyAWebPageWouldSendIsRefused(
            String method, String host, String origin, String type, String body, int admin, int decisions)
            throws IOException {
        String request = method + " /it HTTP/1.1\r\nHost: " + host + "\r\n"
                + (origin == null ? "" : "Origin: " + origin + "\r\n")
                + (type == null ? "" : "Content-Type: " + type + "\r\n")
                + (body == null ? "\r\n" : "Content-Length: " + body.length() + "\r\n\r\n" + body);

        assertThat(List.of(status(ADMIN, request), status(DECISIONS, request))).containsExactly(admin, decisions);
    }

    private static int status(HttpListener listener, String request) throws IOException {
        try (RawClient client = new RawClient(listener.address())) {
            return client.send(request).read().status();
        }
    }

    private static HttpListener.Builder options() {
        HttpListener.Builder options = HttpListener.on(
                Port.loopback(new Endpoint("127.0.0.1", 0)), new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));
        List.of(HttpMethod.GET, HttpMethod.POST, HttpMethod.PUT)
                .forEach(method -> options.route(new Route(method, "/it", call -> Response.text(OK, ""))));
        return options;
    }
}
