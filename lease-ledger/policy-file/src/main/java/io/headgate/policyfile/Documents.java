package io.headgate.policyfile;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Turns bytes into YAML documents. JSON needs nothing of its own, since it is a subset of YAML 1.2. */
public final class Documents {
    static final String TOO_LARGE = "larger than " + (PolicyFile.MAX_BYTES >> 20) + " MiB; split it into several files";

    private Documents() {}

    public static List<Value> read(InputStream in, Place file) throws IOException {
        String text = text(in, file);
        LoadSettings settings = LoadSettings.builder()
                .setSchema(new CoreSchema())
                .setCodePointLimit(PolicyFile.MAX_BYTES)
                .setMaxAliasesForCollections(Integer.MAX_VALUE)
                // The library copies its window at each refill, which is quadratic for one long value.
                .setBufferSize(text.length() + 1)
                .build();
        List<Value> documents = new ArrayList<>();
        StreamReader reader = new StreamReader(settings, text);
        try {
            new Composer(settings, new BoundedParser(new ParserImpl(settings, reader), file))
                    .forEachRemaining(node -> documents.add(Value.of(node, file)));
        } catch (MarkedYamlEngineException e) {
            throw syntaxError(e, file);
        } catch (ReaderException e) {
            long breaks = text.codePoints()
                    .limit(e.getPosition())
                    .filter(c -> c == '\n')
                    .count();
            throw new Place(file.file(), (int) breaks + 1, "")
                    .error("the control character U+%04X is not allowed".formatted(e.getCodePoint()));
        } catch (YamlEngineException | IllegalArgumentException e) {
            // Such as an escape beyond Unicode, which the library reports with no place.
            throw file.at(reader.getMark()).error("not valid YAML or JSON: " + e.getMessage());
        }
        return documents;
    }

    private static String text(InputStream in, Place file) throws IOException {
        byte[] bytes = in.readNBytes(PolicyFile.MAX_BYTES + 1);
        if (bytes.length > PolicyFile.MAX_BYTES) {
            throw file.error(TOO_LARGE);
        }
        StringWriter text = new StringWriter();
        try {
            new YamlUnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
        } catch (CharacterCodingException e) {
            throw file.error("not UTF-8 text; save it as UTF-8");
        }
        return text.toString();
    }

    // The library's own message quotes the line, which may hold a credential.
    private static PolicyFileException syntaxError(MarkedYamlEngineException e, Place file) {
        Place place = file.at(e.getProblemMark());
        String context = Objects.requireNonNullElse(e.getContext(), "");
        if (context.endsWith("alias")) {
            return place.error(BoundedParser.STRAY_ALIAS);
        }
        if (e.getProblem().contains("tag handle")) {
            return place.error(BoundedParser.STRAY_TAG);
        }
        String column = e.getProblemMark()
                .map(mark -> " at column " + (mark.getColumn() + 1))
                .orElse("");
        String since = e.getContextMark()
                .filter(mark -> !context.isEmpty())
                .map(mark -> " (" + context + " from line " + (mark.getLine() + 1) + ")")
                .orElse("");
        return place.error("not valid YAML or JSON" + column + ": " + e.getProblem() + since);
    }
}
