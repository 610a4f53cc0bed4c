package io.headgate.cli;

import io.headgate.model.Endpoint;
import java.util.List;
import picocli.CommandLine.Option;

/** Where the coordinators are. */
final class CoordinatorsOption {
    @Option(
            names = "--coordinators",
            paramLabel = "HOST:PORT",
            split = ",",
            defaultValue = Defaults.LISTEN,
            description = "The --listen addresses of the coordinators. Default: ${DEFAULT-VALUE}.")
    private List<Endpoint> addresses;

    List<Endpoint> addresses() {
        if (addresses.isEmpty() || addresses.stream().anyMatch(address -> address.port() == 0)) {
            throw new BadInputException(
                    "--coordinators needs the host and port of a coordinator, like " + Defaults.LISTEN);
        }
        return addresses;
    }
}
