package io.headgate.coordinator.http;

import io.headgate.coordinator.json.Moments;
import io.headgate.model.Spelling;
import io.headgate.model.access.Credential;
import io.headgate.policyfile.Documents;
import io.headgate.policyfile.Place;
import io.headgate.policyfile.Value;
import io.headgate.serving.Call;
import io.netty.buffer.ByteBufUtil;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * What one request gives: its path's parameters, and its query's or JSON body's fields. A field that the endpoint does
 * not know is refused, since a misspelt {@code dry_run} must not make a change.
 */
final class Arguments {
    private static final String BODY = "body";
    private static final Pattern PATH_PARAMETER = Pattern.compile("\\{(\\w+)}");
    private static final int MAX_NAME_CHARS = 64;

    final Credential credential;
    private final Map<String, List<String>> given;
    private final Map<String, String> path = new HashMap<>();
    private final Map<String, Map<String, String>> mappings = new HashMap<>();
    private final byte[] body;

    /** A field that cannot be accepted. */
    static final class BadField extends RuntimeException {
        private static final long serialVersionUID = 1;

        final String field;

        BadField(String field, String cause) {
            super(field + ": " + cause);
            this.field = field;
        }
    }

    /** Copies all that it needs, so it outlives the call. */
    Arguments(Call call, String pathTemplate) {
        credential = call.credential();
        given = new LinkedHashMap<>(call.query());
        body = ByteBufUtil.getBytes(call.body());
        PATH_PARAMETER
                .matcher(pathTemplate)
                .results()
                .forEach(name -> path.put(name.group(1), call.parameter(name.group(1))));
    }

    int bodyBytes() {
        return body.length;
    }

    /** Takes the body as more fields. */
    void readBody() {
        List<Value> documents = parse((name, in) -> Documents.read(in, Place.of(name)));
        if (documents.size() > 1) {
            throw new BadField(BODY, "expected one JSON object");
        }
        documents.forEach(document -> document.fields("", "a JSON object").forEach((name, value) -> {
            if (given.containsKey(name)) {
                throw new BadField(name, "given in both the query and the body");
            } else if (value.isMapping()) {
                Map<String, String> mapping = new LinkedHashMap<>();
                value.fields(name + ".", "an object").forEach((key, part) -> mapping.put(key, part.text()));
                mappings.put(name, mapping);
                given.put(name, List.of());
            } else if (!value.isNull()) {
                given.put(name, List.of(value.text()));
            }
        }));
    }

    void allowOnly(List<String> known) {
        for (String name : given.keySet()) {
            if (!known.contains(name)) {
                String shown = name.substring(0, Math.min(name.length(), MAX_NAME_CHARS));
                throw new BadField(
                        shown,
                        "unknown field; " + (known.isEmpty() ? "this takes none" : Spelling.advice(shown, known)));
            }
        }
    }

    String path(String name) {
        return Objects.requireNonNull(path.get(name), name);
    }

    /** Reads the body. */
    <T> T parse(Parser<T> parser) {
        try {
            return parser.read(BODY, new ByteArrayInputStream(body));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<String> texts(String name) {
        return given.getOrDefault(name, List.of());
    }

    Map<String, String> mapping(String name, String example) {
        Map<String, String> mapping = mappings.get(name);
        if (mapping == null) {
            throw new BadField(name, "expected an object in the body, like " + example);
        }
        return mapping;
    }

    /** Empty if it is not given. */
    String text(String name) {
        return optional(name, Function.identity()).orElse("");
    }

    /** The parser throws IllegalArgumentException with the cause. */
    <T> Optional<T> optional(String name, Function<String, T> parser) {
        List<String> values = given.get(name);
        if (values != null && values.size() != 1) {
            throw new BadField(name, "expected a single value");
        }
        return values == null ? Optional.empty() : Optional.of(parsed(name, values.get(0), parser));
    }

    <T> T required(String name, Function<String, T> parser) {
        return optional(name, parser).orElseThrow(() -> new BadField(name, "missing"));
    }

    /** A flag with no value, as in {@code ?dry_run}, is set. */
    boolean flag(String name) {
        return optional(name, text -> switch (text.toLowerCase(Locale.ROOT)) {
                    case "true", "" -> true;
                    case "false" -> false;
                    default -> throw new IllegalArgumentException("expected true or false");
                })
                .orElse(false);
    }

    /** Zero if it is not given. */
    long millis(String name) {
        return optional(name, Moments::millisOf).orElse(0L);
    }

    static <T> T parsed(String name, String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new BadField(name, String.valueOf(e.getMessage()));
        }
    }

    static int count(String text) {
        if (!text.matches("[0-9]{1,9}")) {
            throw new IllegalArgumentException("expected a whole number of at most 9 digits");
        }
        return Integer.parseInt(text);
    }

    /** Reads a stream that messages call by this name. */
    interface Parser<T> {
        T read(String name, InputStream in) throws IOException;
    }
}
