package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.headgate.model.Endpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** A client that fails the test if a successful request, or any response, is not as docs/openapi.yaml says. */
final class OpenApi {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final SchemaRegistry SCHEMAS = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

    record Operation(String method, String path, JsonNode spec) {
        String id() {
            return spec.get("operationId").asText();
        }

        String tag() {
            return spec.at("/tags/0").asText();
        }

        boolean allows(String role) {
            return spec.get("x-roles")
                    .valueStream()
                    .anyMatch(each -> each.asText().equals(role));
        }
    }

    record Reply(int status, JsonNode body, List<String> warnings) {
        String text(String pointer) {
            return body.at(pointer).asText();
        }

        Reply expect(int expected) {
            assertThat(status).as("%s", body).isEqualTo(expected);
            return this;
        }
    }

    final List<Operation> operations = new ArrayList<>();
    final Set<String> succeeded = new HashSet<>();
    private final JsonNode document;

    OpenApi() throws IOException {
        document = JSON.valueToTree(new Load(LoadSettings.builder().build())
                .loadFromString(Files.readString(Path.of("../../docs/openapi.yaml"))));
        document.get("paths")
                .forEachEntry((path, item) -> item.forEachEntry((method, spec) -> {
                    if (!method.equals("servers")) {
                        operations.add(new Operation(method.toUpperCase(Locale.ROOT), path, spec));
                    }
                }));
    }

    /** {@code request} is a method, a space and a target. A null is left out. */
    Reply call(Endpoint server, String authorization, String request, String body) {
        String method = request.substring(0, request.indexOf(' '));
        URI uri = URI.create("http://" + server + request.substring(method.length() + 1));
        Operation operation = operations.stream()
                .filter(each -> each.method().equals(method)
                        && uri.getPath().matches(each.path().replaceAll("\\{\\w+}", "[^/]+")))
                .findAny()
                .orElseThrow();
        HttpResponse<String> response = send(uri, authorization, method, body);
        if (response.statusCode() < 300) {
            succeeded.add(operation.id());
            Stream.ofNullable(uri.getRawQuery())
                    .flatMap(query -> Stream.of(query.split("&")))
                    .forEach(field ->
                            assertThat(parameters(operation, "query")).contains(field.replaceFirst("=.*", "")));
            if (body != null) {
                check(operation.spec().at("/requestBody/content/application~1json/schema"), body);
            }
        }
        JsonNode responses = operation.spec().get("responses");
        String status = Integer.toString(response.statusCode());
        String type =
                response.headers().firstValue("content-type").orElseThrow().replaceFirst(";.*", "");
        JsonNode schema = resolved(responses.has(status) ? responses.get(status) : responses.get("default"))
                .path("content")
                .path(type)
                .path("schema");
        boolean isJson = type.endsWith("json");
        String json = isJson
                ? response.body()
                : JSON.getNodeFactory().textNode(response.body()).toString();
        check(schema, json);
        try {
            return new Reply(
                    response.statusCode(),
                    JSON.readTree(json),
                    response.headers().allValues("headgate-warning"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static HttpResponse<String> send(URI uri, String authorization, String method, String body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(uri)
                .method(
                        method,
                        body == null ? HttpRequest.BodyPublishers.noBody() : HttpRequest.BodyPublishers.ofString(body));
        if (body != null) {
            request.header("Content-Type", "application/json");
        }
        if (uri.getPath().equals("/v1/forward-auth")) {
            request.header("X-Forwarded-Uri", "/");
        }
        if (authorization != null) {
            request.header("Authorization", authorization);
        }
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    List<String> parameters(Operation operation, String in) {
        return operation
                .spec()
                .path("parameters")
                .valueStream()
                .map(this::resolved)
                .filter(each -> each.get("in").asText().equals(in))
                .map(each -> each.get("name").asText())
                .toList();
    }

    void check(JsonNode schema, String json) {
        assertThat(schema.isObject()).as("a schema for %s", json).isTrue();
        ObjectNode whole = ((ObjectNode) schema).deepCopy().set("components", document.get("components"));
        assertThat(SCHEMAS.getSchema(whole).validate(json, InputFormat.JSON))
                .as(json)
                .isEmpty();
    }

    private JsonNode resolved(JsonNode node) {
        return node.has("$ref") ? document.at(node.get("$ref").asText().substring(1)) : node;
    }
}
