package io.headgate.cli;

import io.headgate.cli.output.LedgerTables;
import io.headgate.coordinator.json.LedgerJson;
import io.headgate.model.view.LedgerView;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.LedgerQuery;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "show",
        description = "Show the leases and pool of each limit, and their sums.",
        footer = "%nExample:%n  headgate ledger show per-tenant --key acme")
final class LedgerShowCommand extends OperatorCommand implements Runnable {
    @Parameters(arity = "0..1", paramLabel = "POLICY", description = "Only this policy.")
    private @Nullable String policyId;

    @Option(
            names = "--key",
            paramLabel = "VALUE",
            description = "Only this key of POLICY. Repeat it for each attribute of the scope, in order.")
    private List<String> key = new ArrayList<>();

    @Option(
            names = "--max-accounts",
            paramLabel = "N",
            defaultValue = "100",
            description =
                    "The most accounts to show, up to " + LedgerQuery.MAX_ACCOUNTS + ". Default: ${DEFAULT-VALUE}.")
    private int maxAccounts;

    @Override
    public void run() {
        if (policyId == null && !key.isEmpty()) {
            throw new BadInputException("--key needs a policy: headgate ledger show POLICY --key VALUE");
        }
        if (maxAccounts < 1 || maxAccounts > LedgerQuery.MAX_ACCOUNTS) {
            throw new BadInputException("--max-accounts must be from 1 to " + LedgerQuery.MAX_ACCOUNTS);
        }
        try (AdminClient client = admin.connect()) {
            LedgerView view = client.showLedger(policyId, key, maxAccounts);
            output.print(() -> LedgerTables.of(view, client.listPolicies()), () -> LedgerJson.of(view));
            if (view.accounts().size() < view.totalAccounts()) {
                output.warn(List.of("showing " + view.accounts().size() + " of " + view.totalAccounts()
                        + " accounts; raise --max-accounts, or name a policy and a --key"));
            }
        }
    }
}
