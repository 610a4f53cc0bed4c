package io.headgate.cli;

import io.headgate.tls.BearerToken;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The token that a client shows to the coordinators. */
final class TokenOptions {
    @Option(names = "--token-file", paramLabel = "FILE", description = "A file that holds your token.")
    private @Nullable Path file;

    @Option(
            names = "--token",
            paramLabel = "TOKEN",
            description = "Your token. Set HEADGATE_TOKEN instead: others can see a command line.")
    private @Nullable String text;

    @Nullable
    BearerToken load() {
        if (file != null && text != null) {
            throw new BadInputException("give --token-file or --token (HEADGATE_TOKEN), not both");
        }
        if (file != null) {
            return BearerToken.in(file);
        }
        return text == null ? null : BearerToken.of(text);
    }
}
