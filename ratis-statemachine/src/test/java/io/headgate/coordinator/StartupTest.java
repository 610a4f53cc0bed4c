package io.headgate.coordinator;

import static io.headgate.coordinator.Fixtures.ANY_PORT;
import static io.headgate.coordinator.Fixtures.admin;
import static io.headgate.coordinator.Fixtures.alone;
import static io.headgate.coordinator.Fixtures.freePort;
import static io.headgate.coordinator.Fixtures.isFree;
import static io.headgate.coordinator.Fixtures.names;
import static io.headgate.coordinator.Fixtures.policy;
import static io.headgate.coordinator.Fixtures.raftFolder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.protocol.AdminClient;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StartupTest {
    @TempDir
    Path parent;

    private Path folder;

    @BeforeEach
    void nameTheFolder() {
        folder = parent.resolve("data");
    }

    @Test
    void peersThatDoNotFitAreRefused() throws IOException {
        Map<String, Endpoint> six =
                IntStream.rangeClosed(1, 6).boxed().collect(Collectors.toMap(i -> "c" + i, i -> freePort()));
        Endpoint shared = freePort();

        assertRefused(
                new CoordinatorConfig("c1", Map.of("c1", ANY_PORT), ANY_PORT, ANY_PORT, folder, Security.NONE, true),
                "with --join, --peers must also name a member");
        assertRefused(withPeers("c1", six), "--peers names 6 coordinators, and a cluster has at most 5");
        assertRefused(withPeers("c9", Map.of("c1", ANY_PORT)), "--id c9 is not in --peers, which names c1");
        assertRefused(withPeers("c 1", Map.of("c 1", ANY_PORT)), "1 to 63 letters");
        assertRefused(withPeers("c1", Map.of("c1", shared, "c2", ANY_PORT)), "--peers gives c2 port 0");
        assertRefused(
                withPeers("c1", Map.of("c1", shared, "c2", shared)),
                shared + " is given to both c1 in --peers and c2 in --peers");
    }

    @Test
    void noListenerMayGoBeyondLoopback() throws IOException {
        for (CoordinatorConfig config : eachListenerOn(new Endpoint("0.0.0.0", 0))) {
            assertRefused(config, "0.0.0.0:0 is beyond loopback, where TLS and credentials are needed");
        }
    }

    @Test
    void aPortInUseIsRefusedBeforeTheFolderIsMade() throws IOException {
        try (ServerSocket taken = new ServerSocket()) {
            taken.bind(ANY_PORT.loopbackAddress());
            Endpoint address = new Endpoint(ANY_PORT.host(), taken.getLocalPort());
            for (CoordinatorConfig config : eachListenerOn(address)) {
                assertRefused(config, "cannot listen on " + address + ": Address already in use");
            }
            Endpoint http = freePort();
            assertRefused(new CoordinatorConfig("c1", Map.of("c1", ANY_PORT), address, http, folder), "in use");
            assertThat(isFree(http)).as("the port that was bound is free again").isTrue();
        }
    }

    @Test
    void aFileOrAForeignFolderIsLeftAlone() throws IOException {
        Files.writeString(parent.resolve("notes.txt"), "mine");

        assertRefused(
                alone(parent), "cannot use data folder " + parent + ": it is not empty and has no headgate.properties");
        assertRefused(alone(parent.resolve("notes.txt")), "it is not a folder");
        assertRefused(alone(parent.resolve("notes.txt/below")), "cannot use data folder");
    }

    @Test
    void theLedgerIsPrivateAndItsFolderIsLockedWhileItsCoordinatorRuns() throws IOException {
        Files.createDirectories(folder.resolve("lost+found"));
        Set<PosixFilePermission> volume = PosixFilePermissions.fromString("rwxrwx---");
        Files.setPosixFilePermissions(folder, volume);
        try (Coordinator running = Coordinator.start(alone(folder));
                AdminClient admin = admin(running)) {
            assertThatThrownBy(() -> Coordinator.start(alone(folder)))
                    .isInstanceOf(StartupException.class)
                    .hasMessage("cannot use data folder " + folder + ": it is locked by a coordinator that is running");
            assertThat(Files.getPosixFilePermissions(folder))
                    .as("a volume that another user may own")
                    .isEqualTo(volume);
            for (String secret : List.of("raft", "rows")) {
                assertThat(Files.getPosixFilePermissions(folder.resolve(secret)))
                        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
            }
            assertThat(admin.listPolicies()).isEmpty();
        }
    }

    @Test
    void aFolderOfAnotherNodeLayoutOrReleaseIsLeftAlone() throws IOException {
        runOnce();

        assertRefused(withPeers("c2", Map.of("c2", ANY_PORT)), "it belongs to coordinator c1, not c2");

        Path marker = folder.resolve("headgate.properties");
        Files.writeString(marker, Files.readString(marker).replace("format=1", "format=2"));
        assertRefused(alone(folder), "data folder " + folder + " has format 2, and this release reads up to format 1");
        Files.writeString(marker, "");
        assertRefused(alone(folder), "is damaged (it has no format number)");
    }

    @Test
    void aNewerOrDamagedSnapshotIsRefused() throws IOException {
        runOnce();
        Path snapshot =
                raftFolder(folder, "sm").resolve(names(raftFolder(folder, "sm")).get(0));

        Files.writeString(snapshot.resolve("FORMAT"), "2\n");
        assertFails("snapshot " + snapshot + " has format 2, and this release reads up to format 1");

        Files.writeString(snapshot.resolve("FORMAT"), "1\n");
        flipByte(snapshot, ".*\\.sst", 20);
        assertFails("snapshot " + snapshot + " is damaged");
    }

    @Test
    void aDamagedLogIsRefused() throws IOException {
        runOnce();

        flipByte(raftFolder(folder, "current"), "log_.*", 20);

        assertFails("data folder " + folder + " is damaged");
    }

    @ParameterizedTest
    @ValueSource(strings = {"raft-meta", "raft-meta.conf"})
    void aDamagedVoteOrListOfMembersIsRefusedWithTheCure(String name) throws IOException {
        runOnce();
        Files.writeString(raftFolder(folder, "current").resolve(name), "garbage");

        assertThatThrownBy(() -> Coordinator.start(alone(folder)))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll(
                        "is damaged", "start this one again on an empty folder, with --join", "restore a backup");
    }

    @Test
    void aFullDiskIsNamedWithTheCure() throws IOException {
        Path full = Path.of("/dev/full");
        assumeTrue(Files.isWritable(full));
        Files.createSymbolicLink(Files.createDirectories(folder).resolve("headgate.properties.tmp"), full);

        assertFails("cannot use data folder " + folder + ": its disk is full; free some space and start it again");
    }

    @Test
    void aLastEntryThatACrashLeftHalfWrittenIsDropped() throws IOException {
        runOnce();
        Path log = raftFolder(folder, "current").resolve("log_inprogress_0");
        Files.write(log, Arrays.copyOf(new byte[] {100, 8, 1, 16, 9}, 4_096), StandardOpenOption.APPEND);

        try (Coordinator node = Coordinator.start(alone(folder));
                AdminClient admin = admin(node)) {
            assertThat(admin.getPolicy("api").version()).isEqualTo(1);
        }
    }

    @Test
    void aFolderThatHasLostItsLogIsNotFormattedAgain() throws IOException {
        runOnce();

        FileUtils.deleteFully(folder.resolve("raft"));

        assertRefused(alone(folder), "is damaged (its Raft log or vote is missing)");
    }

    private void runOnce() {
        try (Coordinator node = Coordinator.start(alone(folder));
                AdminClient admin = admin(node)) {
            admin.applyPolicies(policy("api", 100));
        }
    }

    private static void flipByte(Path in, String name, int offset) throws IOException {
        Path file = in.resolve(names(in).stream()
                .filter(each -> each.matches(name))
                .findFirst()
                .orElseThrow());
        byte[] bytes = Files.readAllBytes(file);
        bytes[offset] ^= 1;
        Files.write(file, bytes);
    }

    private CoordinatorConfig withPeers(String id, Map<String, Endpoint> peers) {
        return new CoordinatorConfig(id, peers, ANY_PORT, ANY_PORT, folder);
    }

    private List<CoordinatorConfig> eachListenerOn(Endpoint address) {
        return List.of(
                withPeers("c1", Map.of("c1", address)),
                new CoordinatorConfig("c1", Map.of("c1", ANY_PORT), address, ANY_PORT, folder),
                new CoordinatorConfig("c1", Map.of("c1", ANY_PORT), ANY_PORT, address, folder));
    }

    private void assertFails(String start) {
        assertThatThrownBy(() -> Coordinator.start(alone(folder)))
                .isInstanceOf(StartupException.class)
                .hasMessageStartingWith(start);
    }

    private void assertRefused(CoordinatorConfig config, String words) throws IOException {
        Map<Path, String> before = files();
        assertThatThrownBy(() -> Coordinator.start(config))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(words);
        assertThat(files()).isEqualTo(before);
    }

    private Map<Path, String> files() throws IOException {
        Map<Path, String> files = new HashMap<>();
        try (Stream<Path> paths = Files.walk(parent)) {
            for (Path path : paths.toList()) {
                files.put(
                        path,
                        Files.size(path) + " " + Files.getLastModifiedTime(path) + Files.getPosixFilePermissions(path));
            }
        }
        return files;
    }
}
