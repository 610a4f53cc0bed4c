package io.headgate.cli.output;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Columns of text under a heading. Every cell is made printable, and a long one is cut. */
public final class Table {
    static final int MAX_CELL_CHARS = 128;

    private final List<List<String>> rows = new ArrayList<>();

    public Table(String... headings) {
        rows.add(List.of(headings));
    }

    /** A null or empty cell shows as a dash, so that the columns can be split on spaces. */
    public void row(@Nullable Object... cells) {
        rows.add(Arrays.stream(cells).map(Table::cell).toList());
    }

    @Override
    public String toString() {
        int[] widths = new int[rows.get(0).size()];
        for (List<String> row : rows) {
            Arrays.setAll(
                    widths, column -> Math.max(widths[column], row.get(column).length()));
        }
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length - 1; column++) {
                text.append(row.get(column))
                        .append(" ".repeat(widths[column] - row.get(column).length() + 2));
            }
            text.append(row.get(widths.length - 1)).append('\n');
        }
        return text.toString();
    }

    private static String cell(@Nullable Object value) {
        String text = Text.printable(Objects.toString(value, ""));
        return text.isEmpty() ? "-" : Text.cut(text, MAX_CELL_CHARS);
    }
}
