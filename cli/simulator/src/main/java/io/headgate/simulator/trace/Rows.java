package io.headgate.simulator.trace;

import io.headgate.agent.Request;
import io.headgate.simulator.traffic.Arrival;
import io.headgate.simulator.traffic.Costs;
import io.headgate.simulator.traffic.InputException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes the cells that a format finds, and makes a checked request of each row. */
final class Rows {
    private final String file;
    private final Columns columns;
    private final Times times;
    private final Consumer<Arrival> sink;
    private final @Nullable String[] cells;
    private final @Nullable String[] sources;
    private final Request check = new Request();
    private long line = 1;
    private long count;
    private long withoutCost;
    private long firstLineWithoutCost;

    /** The sink may refuse a row with IllegalArgumentException. */
    Rows(String file, TraceOptions options, Consumer<Arrival> sink) {
        this.file = file;
        this.columns = new Columns(options);
        this.times = new Times(options.timeUnit());
        this.sink = sink;
        this.cells = new String[columns.fields.size()];
        this.sources = new String[cells.length];
    }

    /** For a format that names all its columns first. */
    void header(long atLine, List<String> names) {
        start(atLine);
        names.forEach(name -> cell(name, name));
        refuse(columns.missingTime().or(columns::missingMapped));
    }

    void start(long atLine) {
        line = atLine;
        Arrays.fill(cells, null);
    }

    boolean wants(String column) {
        return columns.fedBy(column).length > 0;
    }

    /** An empty cell is the same as none. */
    void cell(String column, String text) {
        for (int field : columns.fedBy(column)) {
            String value = text.strip();
            if (value.isEmpty()) {
                return;
            }
            if (cells[field] != null) {
                throw error(
                        line, "both " + sources[field] + " and " + column + " give the " + columns.fields.get(field));
            }
            cells[field] = value;
            sources[field] = column;
        }
    }

    void end() {
        String time = cells[Columns.TIME];
        if (time == null) {
            throw error(line, columns.missingTime().orElse("the row has no time"));
        }
        Map<String, String> attributes = new HashMap<>(4);
        for (int field = Columns.FIRST_ATTRIBUTE; field < cells.length; field++) {
            if (cells[field] != null) {
                attributes.put(columns.fields.get(field), cells[field]);
            }
        }
        try {
            Arrival arrival = new Arrival(count++, times.nanos(time), cells[Columns.REGION], cost(), attributes);
            arrival.fill(check);
            sink.accept(arrival);
        } catch (IllegalArgumentException e) {
            throw error(line, String.valueOf(e.getMessage()));
        }
    }

    /** Makes the checks that need the whole file, and returns the warnings. */
    List<String> finish() {
        line = 0;
        refuse(count == 0 ? Optional.of("has no requests") : columns.missingMapped());
        List<String> warnings = new ArrayList<>();
        columns.nearMisses().forEach(miss -> warnings.add(file + ": " + miss));
        if (withoutCost > 0 && withoutCost < count) {
            warnings.add(file + ":" + firstLineWithoutCost + ": no cost, so it is taken as 1, in " + withoutCost
                    + " of " + count + " rows");
        }
        return warnings;
    }

    /** Line zero is the whole file. */
    InputException error(long atLine, String cause) {
        return new InputException(file + (atLine == 0 ? "" : ":" + atLine) + ": " + cause);
    }

    private void refuse(Optional<String> cause) {
        if (cause.isPresent()) {
            throw error(line, cause.get());
        }
    }

    private long cost() {
        String text = cells[Columns.COST];
        if (text == null && withoutCost++ == 0) {
            firstLineWithoutCost = line;
        }
        try {
            return text == null ? 1 : Costs.parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("cost: " + e.getMessage(), e);
        }
    }
}
