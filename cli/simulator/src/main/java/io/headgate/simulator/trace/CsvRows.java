package io.headgate.simulator.trace;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A header and rows, separated by whichever of comma, semicolon, tab and bar the header has most of. */
final class CsvRows {
    private static final CsvFactory CSV =
            CsvFactory.builder().enable(CsvParser.Feature.TRIM_SPACES).build();

    private CsvRows() {}

    static void read(Reader text, String firstLine, long linesBefore, Rows rows) throws IOException {
        char separator = Stream.of(',', ';', '\t', '|')
                .max(Comparator.comparingLong(
                        each -> firstLine.chars().filter(c -> c == each).count()))
                .orElseThrow();
        List<String> header = List.of();
        List<String> cells = new ArrayList<>();
        long line = linesBefore + 1;
        try (JsonParser parser = CSV.createParser(text)) {
            parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
            while (parser.nextToken() == JsonToken.START_ARRAY) {
                line = linesBefore + parser.currentLocation().getLineNr();
                if (!readCells(parser, cells) || (header.isEmpty() && isSeparatorHint(cells))) {
                    continue;
                }
                if (header.isEmpty()) {
                    header = List.copyOf(cells);
                    rows.header(line, header);
                } else {
                    take(header, cells, line, rows);
                }
            }
        } catch (JsonProcessingException e) {
            throw rows.error(line, "not valid CSV: " + e.getOriginalMessage());
        }
    }

    /** Returns whether any cell has text. */
    private static boolean readCells(JsonParser parser, List<String> cells) throws IOException {
        boolean any = false;
        cells.clear();
        while (parser.nextToken() == JsonToken.VALUE_STRING) {
            cells.add(parser.getText());
            any = any || !parser.getText().isBlank();
        }
        return any;
    }

    /** The line that some programs write above the header for Excel. */
    private static boolean isSeparatorHint(List<String> cells) {
        return cells.get(0).equals("sep=");
    }

    private static void take(List<String> header, List<String> cells, long line, Rows rows) {
        // Separators at the end of a line add no column.
        List<String> longer = cells.size() > header.size() ? cells : header;
        int shared = Math.min(cells.size(), header.size());
        if (shared < longer.size() && !longer.stream().skip(shared).allMatch(String::isBlank)) {
            throw rows.error(line, "the header has " + header.size() + " cells, but this row has " + cells.size());
        }
        rows.start(line);
        for (int i = 0; i < shared; i++) {
            rows.cell(header.get(i), cells.get(i));
        }
        rows.end();
    }
}
