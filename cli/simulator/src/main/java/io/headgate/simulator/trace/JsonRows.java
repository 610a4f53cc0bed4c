package io.headgate.simulator.trace;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.Reader;

/**
 * An object for each request, one after another or in an array. The fields of {@code attributes} are columns like any
 * other; those of other nested objects have dotted names, such as {@code client.ip}.
 */
final class JsonRows {
    private static final JsonFactory JSON = new JsonFactory();

    /** The ends of messages that are about the parser's settings, or give a place a second time. */
    private static final String LIBRARY_TALK =
            "(?s)(: enable `| \\((start marker|for \\w+ starting|not recognized as one)).*";

    private final JsonParser parser;
    private final Rows rows;
    private long line;

    private JsonRows(JsonParser parser, Rows rows) {
        this.parser = parser;
        this.rows = rows;
    }

    static void read(Reader text, long linesBefore, Rows rows) throws IOException {
        try (JsonParser parser = JSON.createParser(text)) {
            new JsonRows(parser, rows).readAll(linesBefore);
        }
    }

    private void readAll(long linesBefore) throws IOException {
        try {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                line = linesBefore + parser.currentTokenLocation().getLineNr();
                if (token == JsonToken.START_OBJECT) {
                    rows.start(line);
                    readFields("");
                    rows.end();
                } else if (token.isScalarValue()) {
                    throw rows.error(line, "expected an object, like {\"time\": 12.5}");
                }
                line = 0;
            }
        } catch (JsonProcessingException e) {
            // An object that is cut short is noticed only on the next line.
            throw rows.error(
                    line > 0 ? line : linesBefore + parser.currentLocation().getLineNr(),
                    "not valid JSON: " + e.getOriginalMessage().replaceFirst(LIBRARY_TALK, ""));
        }
    }

    private void readFields(String prefix) throws IOException {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            String column = prefix.isEmpty() ? name : prefix + name;
            JsonToken token = parser.nextToken();
            if (token.isStructStart() && rows.wants(column)) {
                throw rows.error(line, column + ": expected a single value");
            }
            if (token == JsonToken.START_OBJECT) {
                readFields(column.equalsIgnoreCase("attributes") ? "" : column + ".");
            } else if (token == JsonToken.START_ARRAY) {
                parser.skipChildren();
            } else if (rows.wants(column) && token != JsonToken.VALUE_NULL) {
                rows.cell(column, parser.getText());
            }
        }
    }
}
