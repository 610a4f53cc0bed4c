package io.headgate.coordinator.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotsTest {
    @Test
    void aTransferThatWasCutShortIsDeletedWhenTheNextBegins(@TempDir Path group) throws IOException {
        Snapshots snapshots = new Snapshots().at(group);
        Path first = Files.createDirectories(group.resolve("tmp/snapshot-b"));
        snapshots.tidyTransfers();
        snapshots.tidyTransfers();
        assertThat(first).exists();

        Path second = Files.createDirectories(group.resolve("tmp/snapshot-a"));
        snapshots.tidyTransfers();
        snapshots.tidyTransfers();

        assertThat(first).doesNotExist();
        assertThat(second).exists();
    }
}
