package io.headgate.cli;

import io.headgate.certificates.Authority;
import io.headgate.certificates.Grantee;
import io.headgate.model.Endpoint;
import io.headgate.tls.CertifiedName;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "create",
        description = "Create an authority, and certificates for the coordinators, the agents and a first admin.",
        footer = "%nExample:%n  headgate certs create --peers c1=10.0.0.1,c2=10.0.0.2,c3=10.0.0.3 --regions us,eu")
final class CertsCreateCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Option(
            names = "--peers",
            required = true,
            paramLabel = "ID=HOST",
            split = ",",
            description = "Every coordinator. A coordinator's own --peers will do: ports are ignored.")
    private List<String> peers;

    @Option(
            names = "--hosts",
            paramLabel = "HOST",
            split = ",",
            description = "More names at which any coordinator is dialled, such as a load balancer's.")
    private List<String> hosts = List.of();

    @Option(
            names = "--regions",
            paramLabel = "NAME",
            split = ",",
            description = "The regions, whose agents get a certificate named agent-NAME.")
    private List<String> regions = List.of();

    @Option(
            names = "--agent-hosts",
            paramLabel = "HOST",
            split = ",",
            description = "The names at which callers dial the agents, such as *.agents.example.com.")
    private List<String> agentHosts = List.of();

    @Option(
            names = "--admin",
            paramLabel = "NAME",
            defaultValue = "admin",
            description = "What the audit log calls the first admin. Default: ${DEFAULT-VALUE}.")
    private String admin;

    @Mixin
    private CertsFolder folder;

    @Override
    public void run() {
        List<Grantee> grantees = new ArrayList<>();
        peers.forEach(peer -> grantees.add(BadInputException.ifRefused("--peers: ", () -> coordinator(peer))));
        regions.stream()
                .map(String::strip)
                .map(region -> BadInputException.ifRefused(
                        "--regions: ", () -> new CertifiedName("agent", "agent-" + region, region)))
                .forEach(name -> grantees.add(CertsFolder.grantee(name, agentHosts)));
        grantees.add(CertsFolder.grantee(
                BadInputException.ifRefused("--admin: ", () -> new CertifiedName("admin", admin, "")), List.of()));
        folder.checkNew(grantees);
        PrintWriter out = command.commandLine().getOut();
        out.println(folder.issue(Authority.create(folder.authority()), grantees));
        out.println("Give each process its folder with --tls-dir. Keep " + folder.authority()
                + " off the servers: its key can make an admin.");
    }

    private Grantee coordinator(String peer) {
        String[] parts = peer.strip().split("=", 2);
        if (parts.length != 2) {
            throw new IllegalArgumentException("'" + peer + "' is not ID=HOST, like c1=10.0.0.1");
        }
        String host = parts[1].matches("(\\[.*]|[^:]*):[0-9]+")
                ? Endpoint.parse(parts[1]).host()
                : parts[1];
        return CertsFolder.grantee(
                CertifiedName.coordinator(parts[0].strip()),
                Stream.concat(Stream.of(host), hosts.stream()).toList());
    }
}
