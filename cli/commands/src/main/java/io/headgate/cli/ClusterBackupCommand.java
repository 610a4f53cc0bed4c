package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.Json;
import io.headgate.coordinator.storage.BackupFile;
import io.headgate.coordinator.storage.OfflineLedger;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.AdminRequests;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.ClusterCalls.BackupCursor;
import io.headgate.protocol.ClusterCalls.BackupHead;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "backup",
        description = {
            "Write the ledger to a file, while the cluster runs.",
            "The file holds the secret behind the key digests, so only its owner can read it."
        },
        footer = "%nExample:%n  headgate cluster backup -f headgate.backup")
final class ClusterBackupCommand extends OperatorCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Option(
            names = {"-f", "--file"},
            required = true,
            paramLabel = "FILE",
            description = "Where to write it. A file that exists is replaced only by a whole backup.")
    private Path file;

    @Option(
            names = "--from-data-dir",
            paramLabel = "DIR",
            description = "Read the folder of a stopped coordinator instead, when the cluster has no majority.")
    private @Nullable Path dataDir;

    @Mixin
    private ReasonOption reason;

    @Override
    public Integer call() {
        OutputFile.checkWritable(Stream.of(file), List.of());
        if (Files.exists(file) && !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new BadInputException(file + ": it is a link or a device, which a backup would replace");
        }
        try {
            if (dataDir == null) {
                online();
            } else {
                offline(dataDir);
            }
            return ExitCode.OK;
        } catch (IOException e) {
            Failures.say(command.commandLine().getErr(), "no backup was written to " + file + ": " + e.getMessage());
            return ExitCode.SOFTWARE;
        }
    }

    private void online() throws IOException {
        try (AdminClient client = admin.connect()) {
            BackupHead head = client.read(AdminService.BEGIN_BACKUP, new AdminRequests.Target("", reason.text));
            BackupFile.Origin origin = new BackupFile.Origin(head.cluster(), head.index(), head.atMillis());
            report(
                    origin,
                    BackupFile.write(
                            file,
                            origin,
                            after -> client.read(AdminService.READ_BACKUP, new BackupCursor(head.id(), after))));
        }
    }

    private void offline(Path folder) throws IOException {
        OfflineLedger.Salvaged salvaged = OfflineLedger.backUp(folder, file);
        report(salvaged.origin(), salvaged.rows());
        if (!salvaged.damage().isEmpty()) {
            output.warn(List.of("the log cannot be read beyond entry "
                    + salvaged.origin().index() + ", so later changes are missing: " + salvaged.damage()));
        }
    }

    private void report(BackupFile.Origin origin, long rows) {
        output.print(
                () -> Text.printable("Wrote " + Text.count(rows, "row", "rows") + " of cluster " + origin.cluster()
                        + ", as of entry " + origin.index() + ", to " + file + "."),
                () -> Json.object()
                        .with("file", file.toString())
                        .with("cluster", origin.cluster())
                        .with("index", origin.index())
                        .with("rows", rows)
                        .fields());
    }
}
