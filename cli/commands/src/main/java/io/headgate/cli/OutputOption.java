package io.headgate.cli;

import io.headgate.coordinator.json.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Whether a command writes for people or for scripts. */
final class OutputOption {
    enum Format {
        TEXT,
        JSON
    }

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default) or json.")
    private Format format = Format.TEXT;

    void print(Supplier<String> text, Supplier<Map<String, Object>> json) {
        command.commandLine()
                .getOut()
                .println(
                        format == Format.JSON
                                ? Json.pretty(json.get())
                                : text.get().stripTrailing());
    }

    void warn(List<String> warnings) {
        Failures.warn(command, warnings);
    }
}
