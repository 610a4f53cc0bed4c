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
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads decision requests from JSON, strictly: a field that is dropped would let a request escape its limit. One
 * thread owns each reader.
 */
final class RequestReader {
    static final int MAX_BATCH_REQUESTS = 1_000;

    private static final String REQUESTS = "requests";
    private static final List<String> FIELDS =
            List.of("tenant_id", "credential_id", "user_id", "ip", "route", "cost", "attributes");

    private final JsonFactory factory = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .build();
    private final List<Request> pool = new ArrayList<>();
    private byte[] bytes = new byte[1024];

    /** Reads the value that starts at the parser's token, which is null in an empty body. */
    private interface Reading<T> {
        T read(JsonParser json) throws IOException, BadRequest;
    }

    /** The result is valid until the next call. */
    Request read(ByteBuf body) throws BadRequest {
        return parse(body, json -> json.hasCurrentToken() ? readRequest(json, 0) : pooled(0));
    }

    /** The result is valid until the next call. */
    List<Request> readBatch(ByteBuf body) throws BadRequest {
        return parse(body, json -> readOnlyField(json, REQUESTS, "[{\"tenant_id\": \"acme\"}]", this::readRequests));
    }

    /** The body of a settlement. */
    long readCost(ByteBuf body) throws BadRequest {
        return parse(
                body,
                json -> readOnlyField(json, "cost", "150", value -> {
                    long cost = wholeNumber(value);
                    if (cost < 0) {
                        throw new IllegalArgumentException("must not be negative");
                    }
                    return cost;
                }));
    }

    /** Refuses any field, such as a cost that the caller believes would be settled. */
    void readNothing(ByteBuf body) throws BadRequest {
        parse(body, json -> {
            if (json.hasCurrentToken()
                    && !(json.isExpectedStartObjectToken() && json.nextToken() == JsonToken.END_OBJECT)) {
                throw new BadRequest(null, "the body must be empty, or {}");
            }
            return true;
        });
    }

    private <T> T parse(ByteBuf body, Reading<T> reading) throws BadRequest {
        int length = body.readableBytes();
        if (length > bytes.length) {
            bytes = new byte[2 * length];
        }
        body.getBytes(body.readerIndex(), bytes, 0, length);
        try (JsonParser json = factory.createParser(bytes, 0, length)) {
            json.nextToken();
            T value = reading.read(json);
            if (json.nextToken() != null) {
                throw new BadRequest(null, "something follows the JSON object" + at(json.currentTokenLocation()));
            }
            return value;
        } catch (IOException e) {
            // The parser's own message quotes the input.
            JsonLocation place = e instanceof JsonProcessingException invalid ? invalid.getLocation() : null;
            throw new BadRequest(null, "the body is not valid JSON in UTF-8" + at(place));
        }
    }

    private static <T> T readOnlyField(JsonParser json, String name, String example, Reading<T> reading)
            throws IOException, BadRequest {
        T value = null;
        boolean isObject = json.isExpectedStartObjectToken();
        for (String field = isObject ? json.nextFieldName() : null; field != null; field = json.nextFieldName()) {
            if (!field.equals(name)) {
                throw unknown(field, List.of(name));
            }
            if (value != null) {
                throw new BadRequest(name, "given twice");
            }
            json.nextToken();
            try {
                value = reading.read(json);
            } catch (IllegalArgumentException e) {
                throw refused(name, e);
            }
        }
        if (value == null) {
            throw new BadRequest(name, "missing; the body must be like {\"" + name + "\": " + example + "}");
        }
        return value;
    }

    private List<Request> readRequests(JsonParser json) throws IOException, BadRequest {
        if (!json.isExpectedStartArrayToken()) {
            throw new IllegalArgumentException("must be an array");
        }
        int count = 0;
        for (; json.nextToken() != JsonToken.END_ARRAY; count++) {
            if (count == MAX_BATCH_REQUESTS) {
                throw new IllegalArgumentException("a batch has at most " + MAX_BATCH_REQUESTS + " requests");
            }
            try {
                readRequest(json, count);
            } catch (BadRequest e) {
                throw e.within(REQUESTS + "[" + count + "]");
            }
        }
        return pool.subList(0, count);
    }

    private Request pooled(int position) {
        if (position == pool.size()) {
            pool.add(new Request());
        }
        return pool.get(position).clear();
    }

    private Request readRequest(JsonParser json, int position) throws IOException, BadRequest {
        if (!json.isExpectedStartObjectToken()) {
            throw new BadRequest(null, "a request must be a JSON object, like {\"tenant_id\": \"acme\"}");
        }
        Request request = pooled(position);
        int seen = 0;
        for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
            int index = FIELDS.indexOf(field);
            if (index < 0) {
                throw unknown(field, FIELDS);
            }
            if ((seen & (1 << index)) != 0) {
                throw new BadRequest(field, "given twice");
            }
            seen |= 1 << index;
            if (json.nextToken() != JsonToken.VALUE_NULL) {
                readValue(json, field, request);
            }
        }
        return request;
    }

    private static void readValue(JsonParser json, String field, Request request) throws IOException, BadRequest {
        try {
            switch (field) {
                case "tenant_id" -> request.tenant(text(json));
                case "credential_id" -> request.credential(text(json));
                case "user_id" -> request.user(text(json));
                case "ip" -> request.ip(text(json));
                case "route" -> request.route(text(json));
                case "cost" -> request.cost(wholeNumber(json));
                case "attributes" -> readAttributes(json, request);
                default -> throw new IllegalStateException("no reader for " + field);
            }
        } catch (IllegalArgumentException e) {
            throw refused(field, e);
        }
    }

    private static void readAttributes(JsonParser json, Request request) throws IOException, BadRequest {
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

    private static BadRequest unknown(String field, List<String> known) {
        String shown = shortened(field);
        return new BadRequest(shown, "unknown field; " + Spelling.advice(shown, known));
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
