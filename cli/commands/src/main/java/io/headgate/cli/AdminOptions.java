package io.headgate.cli;

import io.headgate.policyfile.Durations;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.Dialer;
import java.time.Duration;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How an operator's command reaches the cluster. */
final class AdminOptions {
    private static final Duration MAX_TIMEOUT = Duration.ofHours(1);

    @Mixin
    private CoordinatorsOption coordinators;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            defaultValue = "10s",
            description = "How long to keep trying the coordinators. Default: ${DEFAULT-VALUE}.")
    private Duration timeout;

    @Mixin
    private TlsOptions tls;

    @Mixin
    private TokenOptions token;

    AdminClient connect() {
        if (timeout.isZero() || timeout.compareTo(MAX_TIMEOUT) > 0) {
            throw new BadInputException("--timeout must be from 1ms to " + Durations.format(MAX_TIMEOUT));
        }
        return new AdminClient(coordinators.addresses(), timeout, new Dialer(tls.load(), token.load()));
    }

    <T> T call(Function<AdminClient, T> call) {
        try (AdminClient client = connect()) {
            return call.apply(client);
        }
    }
}
