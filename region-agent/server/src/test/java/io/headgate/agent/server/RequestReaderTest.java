package io.headgate.agent.server;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.headgate.agent.Request;
import io.headgate.model.policy.Attributes;
import io.netty.buffer.Unpooled;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class RequestReaderTest {
    private final RequestReader reader = new RequestReader();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {"tenat_id": "secret"}                    | tenat_id          | did you mean tenant_id?
        {"tenantId": "secret"}                    | tenantId          | did you mean tenant_id?
        {"tenant": "secret"}                      | tenant            | did you mean tenant_id?
        {"cots": null}                            | cots              | did you mean cost?
        {"plan": "secret"}                        | plan              | expected one of tenant_id,
        {"user_id": null, "user_id": "secret"}    | user_id           | given twice
        {"tenant_id": 7}                          | tenant_id         | must be a string
        {"route": ["secret"]}                     | route             | must be a string
        {"ip": "secret"}                          | ip                | not an IPv4 or IPv6 address
        {"cost": "1"}                             | cost              | must be a number
        {"cost": true}                            | cost              | must be a number
        {"cost": 1.5}                             | cost              | whole number
        {"cost": -1}                              | cost              | negative
        {"cost": 9223372036854775808}             | cost              | whole number
        {"cost": 1e999999999}                     | cost              | whole number
        {"cost": 1e-999999999}                    | cost              | whole number
        {"cost": 1e99999999999}                   | cost              | whole number
        {"attributes": "secret"}                  | attributes        | must be an object
        {"attributes": {"plan": 1}}               | attributes.plan   | must be a string
        {"attributes": {"a": null, "a": "secret"}}| attributes.a      | given twice
        {"attributes": {"Tenant": "secret"}}      | attributes.Tenant | reserved
        {"attributes": {"": "secret"}}            | attributes.       | 1 to 128 characters
        []                                        |                   | must be a JSON object
        null                                      |                   | must be a JSON object
        {} {}                                     |                   | follows the JSON object at line 1, column 4
        {} secret                                 |                   | not valid JSON
        {"tenant_id": secret}                     |                   | at line 1, column
        {"tenant_id": "secret                     |                   | not valid JSON
        {"attributes": {"a": "secret"             |                   | not valid JSON
        tenant_id=secret                          |                   | not valid JSON
        """)
    void badInputIsRefusedByPlaceAndCauseAndNeverQuoted(String body, String field, String cause) {
        BadRequest refusal = refusalOf(body.getBytes(UTF_8));
        assertThat(refusal.field()).isEqualTo(field);
        assertThat(refusal.detail()).startsWith(field == null ? "" : field).contains(cause);
        assertThat(refusal.detail()).doesNotContain("secret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                    | requests: missing
            []                                    | requests: missing
            {"request": []}                       | request: unknown field; did you mean requests?
            {"requests": [], "requests": []}      | requests: given twice
            {"requests": null}                    | requests: must be an array
            {"requests": [{}, null]}              | requests[1]: a request must be a JSON object
            {"requests": [{}, {"cost": 1.5}]}     | requests[1].cost: must be a whole number
            {"requests": [{}                      | the body is not valid JSON
            """)
    void aBadBatchIsRefusedByPlaceAndCause(String body, String detail) {
        BadRequest refusal =
                catchThrowableOfType(BadRequest.class, () -> reader.readBatch(Unpooled.copiedBuffer(body, UTF_8)));
        assertThat(refusal.detail()).startsWith(detail);
    }

    @Test
    void onlyUtf8IsRead() {
        assertThat(refusalOf("{}".getBytes(UTF_16)).detail()).contains("UTF-8");
        byte[] broken = "{\"route\": \"xx\"}".getBytes(UTF_8);
        broken[11] = (byte) 0xff;
        assertThat(refusalOf(broken).detail()).contains("UTF-8");
    }

    @Test
    void valuesNamesAndAttributesAreCapped() {
        String tooLong = "x".repeat(Attributes.MAX_VALUE_CHARS + 1);
        assertThat(refusalOf(("{\"route\": \"" + tooLong + "\"}").getBytes(UTF_8))
                        .detail())
                .isEqualTo("route may have at most 8192 characters");
        assertThat(refusalOf(("{\"" + tooLong + "\": 1}").getBytes(UTF_8)).field())
                .hasSizeLessThan(200);
        String many = IntStream.rangeClosed(0, Request.MAX_ATTRIBUTES)
                .mapToObj(i -> "\"a" + i + "\": \"v\"")
                .collect(Collectors.joining(",", "{\"attributes\": {", "}}"));
        assertThat(refusalOf(many.getBytes(UTF_8)).detail()).contains("at most " + Request.MAX_ATTRIBUTES);
    }

    private BadRequest refusalOf(byte[] body) {
        return catchThrowableOfType(BadRequest.class, () -> reader.read(Unpooled.wrappedBuffer(body)));
    }
}
