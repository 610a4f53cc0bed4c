package io.headgate.coordinator.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.jr.ob.JSON;
import io.headgate.model.view.Page;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A JSON object under construction, and the writing of one. The output is printable ASCII. */
public final class Json {
    private final Map<String, Object> fields = new LinkedHashMap<>();

    private Json() {}

    public static Json object() {
        return new Json();
    }

    public Json with(String name, @Nullable Object value) {
        fields.put(name, value);
        return this;
    }

    /** A list field, with each value as an object. */
    public <T> Json with(String name, List<T> values, Function<T, Map<String, Object>> each) {
        return with(name, values.stream().map(each).toList());
    }

    /** A page's items and, unless it is the last, the cursor of the next. */
    public static <T> Map<String, Object> page(String name, Page<T> page, Function<T, Map<String, Object>> each) {
        Json json = object().with(name, page.items(), each);
        return (page.next().isEmpty() ? json : json.with("next", page.next())).fields();
    }

    public static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** RFC 3339, in UTC. */
    public static String time(long millis) {
        return Instant.ofEpochMilli(millis).toString();
    }

    public Map<String, Object> fields() {
        return fields;
    }

    public static String pretty(Map<String, Object> object) {
        return write(object, true);
    }

    public static String compact(Map<String, Object> object) {
        return write(object, false);
    }

    private static String write(Map<String, Object> object, boolean pretty) {
        JSON.Builder writer = JSON.builder(JsonFactory.builder()
                        .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                        .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
                        .build())
                .enable(JSON.Feature.WRITE_NULL_PROPERTIES);
        if (pretty) {
            writer.prettyPrinter(new DefaultPrettyPrinter(Separators.createDefaultInstance()
                            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                            .withArrayEmptySeparator(""))
                    .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE));
        }
        try {
            // DEL is the one control character that the library leaves as it is.
            return writer.build().asString(object).replace("\177", "\\u007F");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
