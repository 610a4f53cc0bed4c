package io.headgate.cli;

import io.headgate.cli.simulation.ProgressBar;
import io.headgate.model.policy.Policy;
import io.headgate.simulator.trace.Trace;
import io.headgate.simulator.trace.TraceOptions;
import java.io.EOFException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The options that name a trace and say how to read it. */
final class TraceSource {
    enum Unit {
        S(TimeUnit.SECONDS),
        MS(TimeUnit.MILLISECONDS),
        US(TimeUnit.MICROSECONDS),
        NS(TimeUnit.NANOSECONDS);

        private final TimeUnit length;

        Unit(TimeUnit length) {
            this.length = length;
        }
    }

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "Requests as CSV, JSON Lines or an nginx or Apache access log, in any order of time."
                    + " May end in .gz, or be - for standard input.")
    @Nullable
    Path file;

    @Option(
            names = "--column",
            paramLabel = "FIELD=NAME",
            split = ",",
            hideParamSyntax = true,
            description = "Take a field, such as time, region, cost or tenant, from the column with this name."
                    + " May be repeated.")
    private List<String> columns = List.of();

    @Option(
            names = "--time-unit",
            paramLabel = "UNIT",
            description = "Of times that are plain numbers: s (the default), ms, us or ns.")
    private Unit unit = Unit.S;

    boolean hasOptions() {
        return !columns.isEmpty() || unit != Unit.S;
    }

    /** Keeps the attributes that the policies use, and the one that regions stick to. */
    Trace read(List<Policy> policies, Optional<String> sticky, CommandSpec command, ProgressBar progress) {
        Path path = Objects.requireNonNull(file);
        TraceOptions usual = TraceOptions.of(policies, columnsByField());
        Set<String> attributes = new TreeSet<>(usual.attributes());
        sticky.ifPresent(attributes::add);
        TraceOptions options = new TraceOptions(attributes, usual.columns(), unit.length);
        progress.stage("reading", path.toFile().length());
        return InputFile.read(path, command, (name, raw) -> {
            InputStream in = progress.counting(raw);
            try {
                return Trace.read(
                        name, name.toLowerCase(Locale.ROOT).endsWith(".gz") ? new GZIPInputStream(in) : in, options);
            } catch (EOFException e) {
                throw new BadInputException(name + ": the packed file is cut short");
            }
        });
    }

    private Map<String, String> columnsByField() {
        Map<String, String> byField = new LinkedHashMap<>();
        for (String column : columns) {
            String[] parts = column.split("=", 2);
            if (parts.length < 2 || parts[0].isBlank() || parts[1].isBlank()) {
                throw new BadInputException("--column '" + column + "' is not FIELD=NAME, like time=TIMESTAMP");
            }
            if (byField.put(parts[0].strip(), parts[1]) != null) {
                throw new BadInputException("--column names " + parts[0] + " twice");
            }
        }
        return byField;
    }
}
