package io.headgate.cli;

import io.headgate.agent.Limiter;
import io.headgate.agent.server.AgentServer;
import io.headgate.agent.server.AgentServerConfig;
import io.headgate.model.Endpoint;
import io.headgate.serving.Port;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "agent",
        description = "Run an agent, which decides requests from its leases.",
        footer = {
            "%nExample:",
            "  headgate agent --region eu --http 127.0.0.1:7491 \\",
            "    --coordinators 127.0.0.1:7471,127.0.0.1:7472,127.0.0.1:7473"
        })
final class AgentCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Option(
            names = "--region",
            required = true,
            paramLabel = "NAME",
            description = "The region that this agent serves.")
    private String region;

    @Mixin
    private CoordinatorsOption coordinators;

    @Option(
            names = "--http",
            paramLabel = "HOST:PORT",
            defaultValue = Defaults.AGENT_HTTP,
            description = "For decisions, health and metrics. Default: ${DEFAULT-VALUE}.")
    private Endpoint http;

    @Option(
            names = "--grpc",
            paramLabel = "HOST:PORT",
            description = "For Envoy's rate limit service and gRPC health checks. Default: off.")
    private @Nullable Endpoint grpc;

    @Option(
            names = "--max-tracked-keys",
            paramLabel = "N",
            defaultValue = "" + Limiter.DEFAULT_MAX_TRACKED_KEYS,
            description = "The most keys to keep in memory for each policy. Default: ${DEFAULT-VALUE}.")
    private int maxTrackedKeys;

    @Option(
            names = "--max-policy-age",
            paramLabel = "DURATION",
            defaultValue = "24h",
            description = "Refuse every request after so long without a coordinator. Default: ${DEFAULT-VALUE}.")
    private Duration maxPolicyAge;

    @Mixin
    private GatewayOptions gateway;

    @Mixin
    private TlsOptions tls;

    @Mixin
    private TokenOptions token;

    @Option(
            names = "--trust-http-network",
            description = "Serve --http with no TLS and no credentials, even beyond loopback.")
    private boolean trustsHttp;

    @Option(
            names = "--trust-grpc-network",
            description = "Serve --grpc with no TLS and no credentials, even beyond loopback.")
    private boolean trustsGrpc;

    @Override
    public void run() {
        if (maxTrackedKeys < 1) {
            throw new BadInputException("--max-tracked-keys must be at least 1");
        }
        AgentServerConfig config = new AgentServerConfig(
                region,
                coordinators.addresses(),
                http,
                maxTrackedKeys,
                maxPolicyAge,
                new AgentServerConfig.Security(tls.load(), token.load(), trustsHttp),
                gateway.load());
        Port grpcPort =
                grpc == null ? null : Port.of(grpc, config.security().tls(), trustsGrpc, "--trust-grpc-network");
        Services.runUntilStopped(command, services -> {
            AgentServer agent =
                    services.start(() -> BadInputException.ifRefused("", () -> AgentServer.start(config, grpcPort)));
            command.commandLine()
                    .getOut()
                    .println("Agent for " + region + " is listening on " + agent.httpUrl()
                            + (grpc == null ? "" : " and, for gRPC, " + agent.grpcAddress()));
        });
    }
}
