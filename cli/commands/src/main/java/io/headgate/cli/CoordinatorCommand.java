package io.headgate.cli;

import io.headgate.coordinator.Coordinator;
import io.headgate.coordinator.CoordinatorConfig;
import io.headgate.coordinator.Security;
import io.headgate.model.Endpoint;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "coordinator",
        description = "Run one member of the Raft cluster that keeps the lease ledger.",
        footer = {
            "%nExample:",
            "  headgate coordinator --id c1 --data-dir data/c1 \\",
            "    --peers c1=127.0.0.1:7461,c2=127.0.0.1:7462,c3=127.0.0.1:7463 \\",
            "    --listen 127.0.0.1:7471 --http 127.0.0.1:7481"
        })
final class CoordinatorCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Option(names = "--id", required = true, paramLabel = "ID", description = "Which of the peers this is.")
    private String id;

    @Option(
            names = "--peers",
            required = true,
            paramLabel = "ID=HOST:PORT",
            split = ",",
            description = "The Raft address of every coordinator, this one included.")
    private List<String> peers;

    @Option(
            names = "--join",
            description = "On an empty folder, enter the cluster that the other peers are in, and never found one.")
    private boolean joins;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            defaultValue = Defaults.LISTEN,
            description = "For agents and commands (gRPC). Default: ${DEFAULT-VALUE}.")
    private Endpoint listen;

    @Option(
            names = "--http",
            paramLabel = "HOST:PORT",
            defaultValue = Defaults.COORDINATOR_HTTP,
            description = "For the admin API, health and metrics. Default: ${DEFAULT-VALUE}.")
    private Endpoint http;

    @Option(
            names = "--data-dir",
            required = true,
            paramLabel = "DIR",
            description = "This coordinator's own folder for the ledger.")
    private Path dataDir;

    @Mixin
    private TlsOptions tls;

    @Option(
            names = "--trust-listen-network",
            description = "Serve --listen with no TLS and no credentials, even beyond loopback.")
    private boolean trustsListen;

    @Option(names = "--trust-http-network", description = "The same for --http.")
    private boolean trustsHttp;

    @Option(names = "--trust-peer-network", description = "The same for Raft. Give it to every coordinator or to none.")
    private boolean trustsPeers;

    @Override
    public void run() {
        CoordinatorConfig config = new CoordinatorConfig(
                id,
                peersById(),
                listen,
                http,
                dataDir,
                new Security(tls.load(), trustsListen, trustsHttp, trustsPeers),
                joins);
        Services.runUntilStopped(command, services -> {
            Coordinator coordinator = services.start(() -> Coordinator.start(config));
            command.commandLine()
                    .getOut()
                    .println("Coordinator " + id + " is listening on " + coordinator.listenAddress() + " and "
                            + coordinator.httpUrl());
        });
    }

    private Map<String, Endpoint> peersById() {
        Map<String, Endpoint> byId = new LinkedHashMap<>();
        for (String text : peers) {
            PeerAddress peer = PeerAddress.parse("--peers: ", text);
            if (byId.put(peer.id(), peer.address()) != null) {
                throw new BadInputException("--peers names " + peer.id() + " twice");
            }
        }
        return byId;
    }
}
