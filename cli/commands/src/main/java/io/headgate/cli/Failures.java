package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.model.StartupException;
import io.headgate.policyfile.PolicyFileException;
import io.headgate.protocol.AdminException;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns each failure into a message and an exit code. */
final class Failures {
    private Failures() {}

    static int badUsage(ParameterException e, EnvironmentDefaults defaults) {
        CommandLine command = e.getCommandLine();
        PrintWriter err = command.getErr();
        if (e.getClass() == ParameterException.class
                && !command.getSubcommands().isEmpty()
                && e.getArgSpec() == null) {
            // A group such as `policy` with no command after it.
            command.usage(err);
            return ExitCode.USAGE;
        }
        String source = defaults.variableSetFor(e.getArgSpec())
                .map(variable -> " (" + variable + " is set)")
                .orElse("");
        say(err, describe(e) + source);
        if (!UnmatchedArgumentException.printSuggestions(e, err)) {
            err.println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
        }
        return ExitCode.USAGE;
    }

    private static String describe(ParameterException e) {
        if (e instanceof UnmatchedArgumentException unmatched && !unmatched.isUnknownOption()) {
            String kind = e.getCommandLine().getSubcommands().isEmpty() ? "Unexpected argument" : "Unknown command";
            return kind + ": '" + unmatched.getUnmatched().get(0) + "'";
        }
        return String.valueOf(e.getMessage());
    }

    static int failed(Exception e, PrintWriter err) throws Exception {
        if (e instanceof AdminException failure) {
            say(err, String.valueOf(failure.getMessage()));
            return failure.kind() == AdminException.Kind.INVALID ? ExitCode.USAGE : ExitCode.SOFTWARE;
        }
        if (e instanceof BadInputException || e instanceof PolicyFileException || e instanceof StartupException) {
            say(err, String.valueOf(e.getMessage()));
            return ExitCode.USAGE;
        }
        // A bug, for which the stack trace is the useful report.
        throw e;
    }

    static void warn(CommandSpec command, List<String> warnings) {
        warnings.forEach(warning -> say(command.commandLine().getErr(), "warning: " + warning));
    }

    static void say(PrintWriter err, String message) {
        err.println("headgate: " + Text.printable(message));
    }
}
