package io.headgate.cli;

import io.headgate.policyfile.PolicyFile;
import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;

/** Opens the policy file that an option names. */
final class PolicySource {
    static final String DESCRIPTION = "A YAML or JSON policy file, or - for standard input.";

    private PolicySource() {}

    /** Also prints the file's warnings. */
    static PolicyFile read(Path file, CommandSpec command) {
        PolicyFile policies = InputFile.read(file, command, PolicyFile::read);
        Failures.warn(command, policies.warnings());
        return policies;
    }
}
