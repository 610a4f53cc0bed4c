package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.LedgerJson;
import io.headgate.model.view.Verification;
import io.headgate.protocol.AdminClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
        name = "verify",
        description = "Add up every account again, and exit with 1 if one breaks its limit.",
        footer = "%nExample:%n  headgate ledger verify")
final class LedgerVerifyCommand extends OperatorCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        Verification result = admin.call(AdminClient::verifyLedger);
        output.print(() -> text(result), () -> LedgerJson.of(result));
        return result.violations().isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private static String text(Verification result) {
        List<String> lines = new ArrayList<>();
        lines.add((result.violations().isEmpty() ? "OK: no violation in " : "FAILED: violations in ")
                + Text.count(result.policies(), "policy", "policies") + ", "
                + Text.count(result.accounts(), "account", "accounts") + " and "
                + Text.count(result.leases(), "lease", "leases") + ".");
        result.violations().forEach(violation -> lines.add("  " + Text.printable(violation)));
        if (result.violations().size() == Verification.MAX_VIOLATIONS) {
            lines.add("The list stops at " + Verification.MAX_VIOLATIONS + ".");
        }
        if (result.draining() > 0) {
            lines.add(Text.count(result.draining(), "account is", "accounts are")
                    + " above a lowered limit until a holder confirms it or its lease expires.");
        }
        return String.join("\n", lines);
    }
}
