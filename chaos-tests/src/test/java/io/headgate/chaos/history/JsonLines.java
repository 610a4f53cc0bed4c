package io.headgate.chaos.history;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SequenceWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The format of a run's records. */
public final class JsonLines {
    private JsonLines() {}

    public static void write(List<?> records, Path file) throws IOException {
        try (SequenceWriter lines =
                new ObjectMapper().writer().withRootValueSeparator("\n").writeValues(file.toFile())) {
            lines.writeAll(records);
        }
    }
}
