package io.headgate.cli;

import io.headgate.policyfile.PolicyFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;

/** Opens the policy file that an option names. */
final class PolicySource {
    static final String DESCRIPTION = "A YAML or JSON policy file, or - for standard input.";

    private PolicySource() {}

    /** Also prints the file's warnings. */
    static PolicyFile read(Path file, CommandSpec command) {
        PolicyFile policies = parse(file, command);
        Failures.warn(command, policies.warnings());
        return policies;
    }

    private static PolicyFile parse(Path file, CommandSpec command) {
        try {
            if (file.toString().equals("-")) {
                return PolicyFile.read(
                        "standard input", ((HeadgateCommand) command.root().userObject()).standardInput());
            }
            try (InputStream in = Files.newInputStream(file)) {
                return PolicyFile.read(file.toString(), in);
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
