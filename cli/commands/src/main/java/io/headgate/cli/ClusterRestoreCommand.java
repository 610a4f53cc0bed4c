package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.coordinator.CoordinatorConfig;
import io.headgate.coordinator.json.Json;
import io.headgate.coordinator.storage.OfflineLedger;
import io.headgate.model.access.Identity;
import io.headgate.model.log.Author;
import io.headgate.policyfile.Durations;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "restore",
        description = {
            "Make the data folder of a new cluster from a backup.",
            "Stop the old cluster for good first. Start this coordinator on the folder, and then add the others.",
            "The new cluster grants nothing until every old lease has lapsed, and its buckets start empty."
        },
        footer = "%nExample:%n  headgate cluster restore -f headgate.backup --id c1 --data-dir data/c1")
final class ClusterRestoreCommand implements Runnable {
    private static final Duration MAX_HOLD = Duration.ofDays(366);

    @Option(
            names = {"-f", "--file"},
            required = true,
            paramLabel = "FILE",
            description = "The backup.")
    private Path file;

    @Option(names = "--id", required = true, paramLabel = "ID", description = "The new cluster's first coordinator.")
    private String id;

    @Option(names = "--data-dir", required = true, paramLabel = "DIR", description = "Its folder, new or empty.")
    private Path dataDir;

    @Option(
            names = "--hold",
            paramLabel = "DURATION",
            description =
                    "Grant nothing for at least this long, if leases were made longer after the backup was taken.")
    private Duration hold = Duration.ZERO;

    @Option(
            names = "--quotas",
            paramLabel = "HOW",
            description =
                    "Needed if the backup has windows of a day or more: as-backed-up forgets what was used after the backup; spent refuses every key until its window ends.")
    private @Nullable String quotas;

    @Mixin
    private ReasonOption reason;

    @Mixin
    private OutputOption output;

    @Override
    public void run() {
        BadInputException.ifRefused("--id: ", () -> CoordinatorConfig.checkedId(id));
        if (hold.compareTo(MAX_HOLD) > 0) {
            throw new BadInputException("--hold must be at most " + Durations.format(MAX_HOLD));
        }
        if (reason.text.length() > Author.MAX_REASON_CHARS) {
            throw new BadInputException("--reason has at most " + Author.MAX_REASON_CHARS + " characters");
        }
        // Whoever can write the folder needs no credential.
        Author author = new Author(
                Identity.ANONYMOUS.name(), Author.Proof.TRUSTED_NETWORK, reason.text, System.currentTimeMillis());
        OfflineLedger.Restored restored = OfflineLedger.restore(file, dataDir, id, hold, quotas(), author);
        output.print(
                () -> text(restored),
                () -> Json.object()
                        .with("cluster", restored.cluster())
                        .with("from_cluster", restored.origin().cluster())
                        .with("index", restored.origin().index())
                        .with("taken_at", Json.time(restored.origin().atMillis()))
                        .with("policies", restored.policies())
                        .with("hold_ms", TimeUnit.NANOSECONDS.toMillis(restored.holdNanos()))
                        .fields());
    }

    private OfflineLedger.@Nullable Quotas quotas() {
        return quotas == null
                ? null
                : switch (quotas.toLowerCase(Locale.ROOT)) {
                    case "spent" -> OfflineLedger.Quotas.SPENT;
                    case "as-backed-up" -> OfflineLedger.Quotas.AS_BACKED_UP;
                    default -> throw new BadInputException("--quotas: expected as-backed-up or spent");
                };
    }

    private String text(OfflineLedger.Restored restored) {
        return Text.printable("Restored " + Text.count(restored.policies(), "policy", "policies")
                        + ", from a backup taken at "
                        + Json.time(restored.origin().atMillis()) + ", to " + dataDir + ".")
                + "\nStart coordinator " + id + " on it, as the only member of a new cluster, and then add the others."
                + "\nIt will grant nothing for its first " + Text.span(restored.holdNanos())
                + ", while the leases of the old cluster lapse.";
    }
}
