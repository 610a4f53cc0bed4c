package io.headgate.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;

/** Opens the file that an option names, where a dash is standard input. */
final class InputFile {
    /** Reads a stream that messages call by this name. */
    interface Parser<T> {
        T read(String name, InputStream in) throws IOException;
    }

    private InputFile() {}

    static boolean isStandardInput(Path file) {
        return file.toString().equals("-");
    }

    static <T> T read(Path file, CommandSpec command, Parser<T> parser) {
        try {
            if (isStandardInput(file)) {
                return parser.read(
                        "standard input", ((HeadgateCommand) command.root().userObject()).standardInput());
            }
            try (InputStream in = Files.newInputStream(file)) {
                return parser.read(file.toString(), in);
            }
        } catch (NoSuchFileException e) {
            throw new BadInputException(file + ": no such file");
        } catch (AccessDeniedException e) {
            throw new BadInputException(file + ": permission denied");
        } catch (IOException e) {
            throw new BadInputException(file + ": cannot be read: " + e.getMessage());
        }
    }
}
