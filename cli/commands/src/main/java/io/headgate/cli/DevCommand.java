package io.headgate.cli;

import io.headgate.agent.Limiter;
import io.headgate.agent.server.AgentServer;
import io.headgate.agent.server.AgentServerConfig;
import io.headgate.agent.server.HttpOptions;
import io.headgate.cli.output.Table;
import io.headgate.coordinator.Coordinator;
import io.headgate.coordinator.CoordinatorConfig;
import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.model.log.Draft;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.policyfile.Algorithms;
import io.headgate.policyfile.Durations;
import io.headgate.policyfile.PolicyFile;
import io.headgate.protocol.AdminClient;
import io.headgate.serving.Port;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "dev",
        description = "Run a coordinator and agents for us, eu and ap in one process.",
        footer = "%nExample:%n  headgate dev --policies policies.yaml")
final class DevCommand implements Runnable {
    private static final List<String> REGIONS = List.of("us", "eu", "ap");
    private static final String LOG_LEVEL = "org.slf4j.simpleLogger.log.io.headgate";
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final int GRPC_PORTS_ABOVE_HTTP = 5;
    private static final Duration POLL = Duration.ofMillis(10);

    @Spec
    private CommandSpec command;

    @Option(
            names = "--policies",
            paramLabel = "FILE",
            description = PolicySource.DESCRIPTION + " Default: an example limit for each tenant.")
    private @Nullable Path policyFile;

    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            description = "Keep the ledger here. Default: a temporary folder, removed on exit.")
    private @Nullable Path dataDir;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            defaultValue = Defaults.LISTEN,
            description = "The coordinator's address for agents and commands. Default: ${DEFAULT-VALUE}.")
    private Endpoint listen;

    @Option(
            names = "--http",
            paramLabel = "HOST:PORT",
            defaultValue = Defaults.COORDINATOR_HTTP,
            description = "The coordinator's HTTP address. Default: ${DEFAULT-VALUE}.")
    private Endpoint http;

    @Option(
            names = "--agent-http",
            paramLabel = "HOST:PORT",
            defaultValue = Defaults.AGENT_HTTP,
            description =
                    "The first agent's HTTP address; the others take the next two ports. Default: ${DEFAULT-VALUE}.")
    private Endpoint firstAgentHttp;

    @Option(
            names = "--agent-grpc",
            paramLabel = "HOST:PORT",
            description = "The same for Envoy's rate limit service. Default: five ports above --agent-http.")
    private @Nullable Endpoint firstAgentGrpc;

    @Mixin
    private GatewayOptions gateway;

    @Override
    public void run() {
        PolicyFile file = policyFile == null ? null : PolicySource.read(policyFile, command);
        List<Draft> given = file == null ? List.of() : Draft.of(file.policies(), file.effectiveAt());
        // It has no credentials to ask for, and none of the options that a coordinator would suggest.
        List.of(listen, http).forEach(Endpoint::loopbackAddress);
        HttpOptions options = gateway.load();
        Map<String, Endpoint> agentAddresses = freeAgentAddresses("--agent-http", firstAgentHttp, 0);
        Map<String, Endpoint> grpcAddresses = firstAgentGrpc != null
                ? freeAgentAddresses("--agent-grpc", firstAgentGrpc, 0)
                : freeAgentAddresses("--agent-http", firstAgentHttp, GRPC_PORTS_ABOVE_HTTP);
        System.setProperty(LOG_LEVEL, System.getProperty(LOG_LEVEL, "warn"));
        Services.runUntilStopped(command, services -> {
            Path folder = dataDir != null
                    ? dataDir
                    : services.start(TemporaryFolder::create).path();
            Coordinator coordinator = services.start(() -> Coordinator.start(
                    new CoordinatorConfig("dev", Map.of("dev", new Endpoint("127.0.0.1", 0)), listen, http, folder)));
            List<Endpoint> coordinators = List.of(coordinator.listenAddress());
            // Before the agents start, so that an agent that is ready has these policies.
            List<PolicyVersion> policies = install(given, coordinators);
            Map<String, AgentServer> agents = new LinkedHashMap<>();
            agentAddresses.forEach((region, address) -> agents.put(
                    region,
                    services.start(() -> AgentServer.start(
                            new AgentServerConfig(region, coordinators, address, Limiter.DEFAULT_MAX_TRACKED_KEYS)
                                    .with(options),
                            Port.loopback(Objects.requireNonNull(grpcAddresses.get(region)))))));
            awaitReady(() -> coordinator.isReady() && agents.values().stream().allMatch(AgentServer::isReady));
            command.commandLine().getOut().println(welcome(coordinator, agents, policies));
        });
    }

    /** Tries each port first, so that one in use is found before the policies in a data folder are changed. */
    private Map<String, Endpoint> freeAgentAddresses(String option, Endpoint first, int offset) {
        Map<String, Endpoint> addresses = new LinkedHashMap<>();
        for (String region : REGIONS) {
            int port = first.port() == 0 ? 0 : first.port() + offset + addresses.size();
            Endpoint address = BadInputException.ifRefused(option + ": ", () -> new Endpoint(first.host(), port));
            try (ServerSocket trial = new ServerSocket()) {
                trial.bind(address.loopbackAddress());
            } catch (IOException e) {
                throw new StartupException(
                        "cannot listen on " + address + ": " + e.getMessage()
                                + "; stop what uses it, or move the ports with --listen, --http and --agent-http",
                        e);
            }
            addresses.put(region, address);
        }
        return addresses;
    }

    /** Returns the policies to show: those given, or else those that the data folder holds, or else the example. */
    private static List<PolicyVersion> install(List<Draft> given, List<Endpoint> coordinators) {
        try (AdminClient client = new AdminClient(coordinators, PATIENCE)) {
            List<PolicyVersion> held = client.listPolicies();
            if (given.isEmpty() && !held.isEmpty()) {
                return held;
            }
            Policy example = Policy.of("per-tenant", Attributes.TENANT, new Rate(60, Duration.ofMinutes(1)), 30);
            List<Draft> drafts = given.isEmpty() ? Draft.of(List.of(new PolicyVersion(example, 0)), Map.of()) : given;
            client.apply(drafts, false, "");
            return drafts.stream().map(Draft::versioned).toList();
        }
    }

    private static void awaitReady(BooleanSupplier ready) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!ready.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new StartupException("the agents were not ready within " + Durations.format(PATIENCE));
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    private static String welcome(
            Coordinator coordinator, Map<String, AgentServer> agents, List<PolicyVersion> policies) {
        Table addresses = new Table("SERVER", "HTTP", "GRPC");
        addresses.row("coordinator", "http://" + coordinator.httpAddress(), coordinator.listenAddress());
        agents.forEach((region, agent) ->
                addresses.row("agent " + region, "http://" + agent.httpAddress(), agent.grpcAddress()));
        Policy first = policies.get(0).policy();
        String listening = coordinator.listenAddress().toString();
        return """
                Headgate is ready. Ctrl-C stops it.

                %s
                Policy %s %s%s. Ask for a decision:

                  %s

                Then see who holds the limit:

                  %s ledger show%s
                """.formatted(
                        addresses,
                        first.id(),
                        first.action().hasLimit() ? "allows " + Algorithms.inWords(first) : "has no limit",
                        policies.size() == 1 ? "" : " (one of " + policies.size() + " policies)",
                        SampleRequest.curl(agents.values().iterator().next().httpAddress(), policies),
                        System.getProperty("headgate.command", "headgate"),
                        listening.equals(Defaults.LISTEN) ? "" : " --coordinators " + listening);
    }
}
