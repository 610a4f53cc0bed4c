package io.headgate.simulator.trace;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** Decodes a trace and hands it to the format that its first line is in. */
final class TraceText {
    static final int MAX_LINE_CHARS = 1 << 20;

    private TraceText() {}

    static void read(InputStream in, Rows rows) throws IOException {
        try {
            // The library's reader follows a byte-order mark, and refuses bytes that are not text.
            BufferedReader text = new BufferedReader(new CappedLines(new YamlUnicodeReader(in), rows));
            long skipped = -1;
            String first;
            do {
                skipped++;
                text.mark(2 * MAX_LINE_CHARS);
                first = text.readLine();
                if (first == null) {
                    return;
                }
            } while (first.isBlank());
            text.reset();
            if (first.stripLeading().matches("(?s)(\\{|\\[\\s*(\\{|$)).*")) {
                JsonRows.read(text, skipped, rows);
            } else if (LogRows.isLogLine(first)) {
                LogRows.read(text, skipped, rows);
            } else {
                CsvRows.read(text, first, skipped, rows);
            }
        } catch (CharacterCodingException e) {
            throw rows.error(0, "not UTF-8 text; unpack it, or save it as UTF-8");
        }
    }

    /** Stops at a line that is too long, before anything tries to hold it. */
    private static final class CappedLines extends Reader {
        private final Reader in;
        private final Rows rows;
        private long line = 1;
        private int length;

        CappedLines(Reader in, Rows rows) {
            this.in = in;
            this.rows = rows;
        }

        @Override
        public int read(char[] into, int offset, int most) throws IOException {
            int count = in.read(into, offset, most);
            for (int i = offset; i < offset + count; i++) {
                line += into[i] == '\n' ? 1 : 0;
                length = into[i] == '\n' || into[i] == '\r' ? 0 : length + 1;
                if (length > MAX_LINE_CHARS) {
                    throw rows.error(line, "a line may have at most " + MAX_LINE_CHARS + " characters");
                }
            }
            return count;
        }

        @Override
        public void close() {
            // The stream is the caller's.
        }
    }
}
