package io.headgate.cli;

import io.headgate.model.Endpoint;
import io.headgate.policyfile.Durations;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import java.util.logging.LogManager;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The entry point. */
public final class Main {
    private static final int HELP_COLUMNS = 120;
    private static final int HELP_OPTION_COLUMNS = 32;

    private Main() {}

    public static void main(String[] args) {
        if (System.getProperty("java.util.logging.config.file") == null) {
            // gRPC logs a stack trace here for each broken connection, which the servers report in their own words.
            LogManager.getLogManager().reset();
        }
        System.exit(run(args, System.getenv(), System.in, writer(FileDescriptor.out), writer(FileDescriptor.err)));
    }

    static int run(String[] args, Map<String, String> environment, InputStream in, PrintWriter out, PrintWriter err) {
        EnvironmentDefaults defaults = new EnvironmentDefaults(environment);
        int exitCode = new CommandLine(new HeadgateCommand(in))
                .setOut(out)
                .setErr(err)
                .setUsageHelpWidth(HELP_COLUMNS)
                .setUsageHelpLongOptionsMaxWidth(HELP_OPTION_COLUMNS)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setDefaultValueProvider(defaults)
                .registerConverter(Endpoint.class, converter(Endpoint::parse))
                .registerConverter(Duration.class, converter(Durations::parse))
                .setParameterExceptionHandler((e, given) -> Failures.badUsage(e, defaults))
                .setExecutionExceptionHandler((e, command, parsed) -> Failures.failed(e, err))
                .execute(args);
        if (out.checkError()) {
            err.println("headgate: cannot write to standard output");
            return ExitCode.SOFTWARE;
        }
        return exitCode;
    }

    private static <T> ITypeConverter<T> converter(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        };
    }

    // UTF-8 in any locale, since what `policy get` prints is a file that must read back unchanged.
    private static PrintWriter writer(FileDescriptor descriptor) {
        return new PrintWriter(new FileOutputStream(descriptor), true, StandardCharsets.UTF_8);
    }
}
