package io.headgate.cli;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file that an option asks for. It is checked before a long run, and touched only once the run has succeeded. */
final class OutputFile {
    /** What goes in the file. */
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private OutputFile() {}

    static void checkWritable(Stream<@Nullable Path> outputs, List<Path> inputs) {
        List<Path> taken = new ArrayList<>(inputs);
        outputs.filter(Objects::nonNull).forEach(file -> {
            Path folder = Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
            if (InputFile.isStandardInput(file) || Files.isDirectory(file)) {
                throw new BadInputException(file + ": expected the name of a file to write");
            }
            if (!Files.isDirectory(folder)) {
                throw new BadInputException(file + ": there is no folder " + folder);
            }
            if (!Files.isWritable(Files.exists(file) ? file : folder)) {
                throw new BadInputException(file + ": permission denied");
            }
            if (taken.stream().anyMatch(other -> isSame(file, other))) {
                throw new BadInputException(file + ": another option names this file too, and it would be overwritten");
            }
            taken.add(file);
        });
    }

    /** Does nothing if no file was asked for. */
    static void write(@Nullable Path file, Content content) {
        if (file != null) {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
                content.writeTo(out);
            } catch (IOException e) {
                throw new UncheckedIOException(file + ": cannot be written: " + e.getMessage(), e);
            }
        }
    }

    private static boolean isSame(Path one, Path other) {
        try {
            return Files.isSameFile(
                    one.toAbsolutePath().normalize(), other.toAbsolutePath().normalize());
        } catch (IOException e) {
            // The names differ, and one of the files does not exist.
            return false;
        }
    }
}
