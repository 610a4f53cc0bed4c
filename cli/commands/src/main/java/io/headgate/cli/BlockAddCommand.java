package io.headgate.cli;

import io.headgate.cli.output.AccessTables;
import io.headgate.coordinator.json.BlockJson;
import io.headgate.model.log.Block;
import io.headgate.model.policy.Attributes;
import io.headgate.protocol.AdminRequests.NewBlock;
import io.headgate.protocol.AdminService;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "add",
        description = {
            "Refuse every request that has all the given values, exempt or not.",
            "A credential, user or single address is stored only as a digest."
        },
        footer = "%nExample:%n  headgate block add --ip 203.0.113.0/24 --for 1h --reason 'credential stuffing'")
final class BlockAddCommand extends OperatorCommand implements Runnable {

    @Option(names = "--tenant", paramLabel = "ID", description = "This tenant.")
    private List<String> tenant = new ArrayList<>();

    @Option(names = "--credential", paramLabel = "ID", description = "This credential, and no other of its tenant.")
    private List<String> credential = new ArrayList<>();

    @Option(names = "--user", paramLabel = "ID", description = "This user.")
    private List<String> user = new ArrayList<>();

    @Option(names = "--ip", paramLabel = "ADDRESS", description = "This address, or this CIDR range.")
    private List<String> ip = new ArrayList<>();

    @Option(names = "--route", paramLabel = "PATH", description = "This route, in which * stands for any text.")
    private List<String> route = new ArrayList<>();

    @Option(
            names = "--match",
            paramLabel = "NAME=VALUE",
            description = "This value of any attribute. It may be repeated for other attributes.")
    private List<String> match = new ArrayList<>();

    @Option(names = "--for", paramLabel = "DURATION", description = "Lift it after this long. Default: never.")
    private @Nullable Duration lifetime;

    @Option(names = "--needs-approval", description = "Wait for another admin's 'block approve'.")
    private boolean needsApproval;

    @Option(names = "--reason", required = true, paramLabel = "TEXT", description = "Why, for the audit log.")
    private String reason;

    @Override
    public void run() {
        Duration given = lifetime;
        long lifetimeMillis =
                given == null ? 0 : BadInputException.ifRefused("--for: ", () -> NewBlock.lifetimeMillis(given));
        Map<String, String> values = values();
        NewBlock request = BadInputException.ifRefused(
                "cannot block that: ", () -> NewBlock.of(values, lifetimeMillis, needsApproval, reason));
        Block block = admin.call(client -> client.change(AdminService.ADD_BLOCK, request));
        output.print(() -> AccessTables.block(block), () -> BlockJson.of(block));
    }

    private Map<String, String> values() {
        Map<String, String> values = new TreeMap<>();
        Map.of(
                        Attributes.TENANT,
                        tenant,
                        Attributes.CREDENTIAL,
                        credential,
                        Attributes.USER,
                        user,
                        Attributes.IP,
                        ip,
                        Attributes.ROUTE,
                        route)
                .forEach((name, given) -> given.forEach(value -> put(values, name, value)));
        for (String pair : match) {
            int equals = pair.indexOf('=');
            if (equals < 0) {
                throw new BadInputException("--match takes NAME=VALUE, such as plan=free");
            }
            put(values, Attributes.canonical(pair.substring(0, equals)), pair.substring(equals + 1));
        }
        if (values.isEmpty()) {
            throw new BadInputException(
                    "say what to block, with --tenant, --credential, --user, --ip, --route or --match");
        }
        return values;
    }

    private static void put(Map<String, String> values, String name, String value) {
        if (values.put(name, value) != null) {
            throw new BadInputException("a block has one value of " + name + "; add a block for each");
        }
    }
}
