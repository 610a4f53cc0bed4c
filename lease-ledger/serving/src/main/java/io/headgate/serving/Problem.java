package io.headgate.serving;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Error responses as {@code application/problem+json}. */
public final class Problem {
    // A field name that the client chose may be printed in a terminal.
    private static final JsonFactory JSON =
            JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private Problem() {}

    public static Response of(HttpResponseStatus status, String detail) {
        return of(status, detail, null);
    }

    public static Response unauthorized(String detail) {
        return of(HttpResponseStatus.UNAUTHORIZED, detail).withHeader("www-authenticate", "Bearer");
    }

    /** A problem that also names the field at fault, if there is one. */
    public static Response of(HttpResponseStatus status, String detail, @Nullable String field) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(body)) {
            json.writeStartObject();
            json.writeStringField("title", status.reasonPhrase());
            json.writeNumberField("status", status.code());
            json.writeStringField("detail", detail);
            if (field != null) {
                json.writeStringField("field", field);
            }
            json.writeEndObject();
            json.writeRaw('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Response(Response.Head.of(status, "application/problem+json"), body.toByteArray());
    }
}
