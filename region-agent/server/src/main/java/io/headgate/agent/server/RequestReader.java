package io.headgate.agent.server;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.headgate.agent.Request;
import io.headgate.model.Spelling;
import io.headgate.model.policy.Attributes;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a decision request from JSON, strictly: a field that is dropped would let a request escape its limit. One
 * thread owns each reader.
 */
final class RequestReader {
    private static final List<String> FIELDS =
            List.of("tenant_id", "credential_id", "user_id", "ip", "route", "cost", "attributes");

    private final JsonFactory factory = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .build();
    private final Request request = new Request();
    private byte[] bytes = new byte[1024];

    /** The result is valid until the next call. */
    Request read(ByteBuf body) throws BadRequest {
        request.clear();
        int length = body.readableBytes();
        if (length > bytes.length) {
            bytes = new byte[2 * length];
        }
        body.getBytes(body.readerIndex(), bytes, 0, length);
        try (JsonParser json = factory.createParser(bytes, 0, length)) {
            if (json.nextToken() != null) {
                readFields(json);
                if (json.nextToken() != null) {
                    throw new BadRequest(null, "something follows the JSON object" + at(json.currentTokenLocation()));
                }
            }
            return request;
        } catch (IOException e) {
            // The parser's own message quotes the input.
            JsonLocation place = e instanceof JsonProcessingException invalid ? invalid.getLocation() : null;
            throw new BadRequest(null, "the body is not valid JSON in UTF-8" + at(place));
        }
    }

    private void readFields(JsonParser json) throws IOException, BadRequest {
        if (!json.isExpectedStartObjectToken()) {
            throw new BadRequest(null, "the body must be a JSON object, like {\"tenant_id\": \"acme\"}");
        }
        int seen = 0;
        for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
            int index = FIELDS.indexOf(field);
            if (index < 0) {
                String shown = shortened(field);
                throw new BadRequest(shown, "unknown field; " + Spelling.advice(shown, FIELDS));
            }
            if ((seen & (1 << index)) != 0) {
                throw new BadRequest(field, "given twice");
            }
            seen |= 1 << index;
            if (json.nextToken() != JsonToken.VALUE_NULL) {
                readValue(json, field);
            }
        }
    }

    private void readValue(JsonParser json, String field) throws IOException, BadRequest {
        try {
            switch (field) {
                case "tenant_id" -> request.tenant(text(json));
                case "credential_id" -> request.credential(text(json));
                case "user_id" -> request.user(text(json));
                case "ip" -> request.ip(text(json));
                case "route" -> request.route(text(json));
                case "cost" -> request.cost(wholeNumber(json));
                case "attributes" -> readAttributes(json);
                default -> throw new IllegalStateException("no reader for " + field);
            }
        } catch (IllegalArgumentException e) {
            throw refused(field, e);
        }
    }

    private void readAttributes(JsonParser json) throws IOException, BadRequest {
        if (!json.isExpectedStartObjectToken()) {
            throw new IllegalArgumentException("must be an object of strings, like {\"plan\": \"paid\"}");
        }
        Set<String> seen = new HashSet<>();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            try {
                if (!seen.add(name)) {
                    throw new IllegalArgumentException("given twice");
                }
                request.attribute(name, json.nextToken() == JsonToken.VALUE_NULL ? null : text(json));
            } catch (IllegalArgumentException e) {
                throw refused("attributes." + shortened(name), e);
            }
        }
    }

    private static String text(JsonParser json) throws IOException {
        if (!json.hasToken(JsonToken.VALUE_STRING)) {
            throw new IllegalArgumentException("must be a string");
        }
        return json.getText();
    }

    /** Many encoders write 3 as 3.0, so it is the value that must be whole. */
    private static long wholeNumber(JsonParser json) throws IOException {
        try {
            if (json.isExpectedNumberIntToken() && json.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
                return json.getLongValue();
            }
            if (json.currentToken().isNumeric()) {
                return json.getDecimalValue().longValueExact();
            }
        } catch (ArithmeticException | NumberFormatException e) {
            throw new IllegalArgumentException("must be a whole number from 0 to " + Long.MAX_VALUE, e);
        }
        throw new IllegalArgumentException("must be a number");
    }

    private static BadRequest refused(String field, IllegalArgumentException why) {
        return new BadRequest(field, String.valueOf(why.getMessage()));
    }

    private static String shortened(String name) {
        return name.length() <= Attributes.MAX_NAME_CHARS ? name : name.substring(0, Attributes.MAX_NAME_CHARS) + "...";
    }

    private static String at(@Nullable JsonLocation place) {
        return place == null ? "" : " at line " + place.getLineNr() + ", column " + place.getColumnNr();
    }
}
