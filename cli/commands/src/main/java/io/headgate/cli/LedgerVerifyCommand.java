package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.ClusterJson;
import io.headgate.model.view.Verification;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.ClusterCalls.Comparison;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        description = {
            "Add up every account again, and compare the replicas at one log index.",
            "It exits with 1 if an account breaks its limit or a replica differs."
        },
        footer = "%nExample:%n  headgate ledger verify")
final class LedgerVerifyCommand extends OperatorCommand implements Callable<Integer> {
    @Option(names = "--all-replicas", description = "Also exit with 1 if a replica is out of reach or behind.")
    private boolean needsAll;

    @Override
    public Integer call() {
        try (AdminClient client = admin.connect()) {
            Verification sums = client.verifyLedger();
            Comparison replicas = client.compareReplicas();
            output.print(() -> text(sums) + "\n" + text(replicas), () -> ClusterJson.of(sums, replicas, needsAll));
            return sums.violations().isEmpty() && replicas.passes(needsAll) ? ExitCode.OK : ExitCode.SOFTWARE;
        }
    }

    private String text(Comparison comparison) {
        String verdict = comparison.passes(true) ? "OK" : comparison.passes(needsAll) ? "INCOMPLETE" : "FAILED";
        return Text.printable(comparison.replicas().stream()
                        .map(copy -> copy.id()
                                + switch (copy.state()) {
                                    case SAME -> " agrees";
                                    case DIFFERS -> " DIFFERS";
                                    case BEHIND -> " is behind";
                                    case UNREACHABLE -> " is unreachable";
                                })
                        .collect(Collectors.joining(", ", verdict + ": at entry " + comparison.index() + ", ", ".")))
                + (comparison.passes(false)
                        ? ""
                        : "\nReplace a replica that differs: stop it, keep its folder as evidence, and start it on an empty one with --join.");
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
