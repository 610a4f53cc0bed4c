package io.headgate.cli;

import io.headgate.model.policy.Policy;
import io.headgate.policyfile.EnvoyImport;
import io.headgate.policyfile.PolicyWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "import-envoy",
        description = {
            "Print the policies for configs of Envoy's rate limit service. It needs no cluster.",
            "Import an edited config again, and the same policies change."
        },
        footer = {
            "%nExample:",
            "  headgate policy import-envoy ratelimit/config > policies.yaml",
            "  headgate policy apply -f policies.yaml --prune-descriptors"
        })
final class PolicyImportEnvoyCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Parameters(
            paramLabel = "PATH",
            arity = "1..*",
            description = "A config, a folder of them, or - for standard input.")
    private List<Path> paths;

    @Option(names = "--merge-domains", description = "Let several files add to one domain, like MERGE_DOMAIN_CONFIG.")
    private boolean mergeDomains;

    @Option(names = "--shadow", description = "Count every limit, and refuse nothing, like SHADOW_MODE.")
    private boolean shadow;

    @Option(
            names = "--charge-refused",
            description = "Charge refused requests too, as Envoy's service does. apply_on_stream_done needs it.")
    private boolean chargeRefused;

    @Option(
            names = "--lease-duration",
            paramLabel = "DURATION",
            description =
                    "Each limit's lease_duration: how long an agent that is cut off keeps admitting. Default: 10s.")
    private Duration leaseDuration = Policy.DEFAULT_LEASE_DURATION;

    @Option(
            names = "--on-disconnect",
            paramLabel = "MODE",
            defaultValue = "deny",
            description =
                    "Each limit's on_disconnect, such as '{local: {rate: 10/s, burst: 10}}'. Default: ${DEFAULT-VALUE}.")
    private String onDisconnect;

    @Option(
            names = "--id-salt",
            paramLabel = "TEXT",
            defaultValue = "",
            description =
                    "A secret for the hash in each id, so that no value can be guessed from it. Keep it the same.")
    private String idSalt;

    @Mixin
    private OutputOption output;

    @Override
    public Integer call() throws IOException {
        EnvoyImport.Options options = new EnvoyImport.Options(
                mergeDomains,
                shadow,
                chargeRefused,
                leaseDuration,
                EnvoyImport.onDisconnect("--on-disconnect", onDisconnect),
                idSalt);
        if (leaseDuration.compareTo(Policy.MIN_LEASE_DURATION) < 0
                || leaseDuration.compareTo(Policy.MAX_LEASE_DURATION) > 0) {
            throw new BadInputException("--lease-duration must be from 1s to 7d");
        }
        EnvoyImport configs = new EnvoyImport(options);
        for (Path path : paths) {
            for (Path file : Files.isDirectory(path) ? ConfigFolder.files(path, output) : List.of(path)) {
                InputFile.read(file, command, configs::read);
            }
        }
        output.warn(configs.warnings());
        Map<String, Object> document = PolicyWriter.document(configs.policies());
        output.print(() -> PolicyWriter.yaml(document), () -> document);
        return 0;
    }
}
