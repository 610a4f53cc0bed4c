package io.headgate.cli;

import io.headgate.cli.output.AuditText;
import io.headgate.coordinator.json.AuditJson;
import io.headgate.coordinator.json.Moments;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.view.AuditQuery;
import io.headgate.model.view.Page;
import io.headgate.protocol.AdminService;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "audit",
        description = "Show who changed what, when and why, newest first.",
        footer = "%nExample:%n  headgate audit --id per-tenant --since 1h")
final class AuditCommand extends OperatorCommand implements Runnable {

    @Option(names = "--id", paramLabel = "ID", description = "Only the changes to this policy, block or token.")
    private String id = "";

    @Option(names = "--actor", paramLabel = "NAME", description = "Only those that this identity made.")
    private String actor = "";

    @Option(
            names = "--action",
            paramLabel = "ACTION",
            description = "Only policy, block or token, or one action, such as policy.rollback.")
    private String action = "";

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Only from this time on: 2027-03-01T09:00:00Z, or 1h for an hour ago.")
    private String since = "";

    @Option(names = "--until", paramLabel = "TIME", description = "Only from before this time.")
    private String until = "";

    @Option(
            names = "--before",
            paramLabel = "SEQUENCE",
            description = "Only records with a lower number: the next page.")
    private long before;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "The most records to show, up to " + Page.MAX_ITEMS + ". Default: ${DEFAULT-VALUE}.")
    private int limit = AuditQuery.DEFAULT_LIMIT;

    @Override
    public void run() {
        AuditQuery query =
                new AuditQuery(before, limit, actor, action, id, millis("--since", since), millis("--until", until));
        Page<AuditRecord> answer = admin.call(client -> client.read(AdminService.READ_AUDIT, query));
        output.print(() -> AuditText.of(answer), () -> AuditJson.of(answer));
    }

    private static long millis(String option, String time) {
        return time.isEmpty() ? 0 : BadInputException.ifRefused(option + ": ", () -> Moments.millisOf(time));
    }
}
