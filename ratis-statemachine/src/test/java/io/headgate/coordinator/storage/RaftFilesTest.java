package io.headgate.coordinator.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogFormat;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A log of three entries, written by Ratis, and then the zeros that it had set aside for more. */
class RaftFilesTest {
    private static final int ENTRY_BYTES = 2_000;

    private RaftFiles files;
    private Path file;
    private byte[] log;
    private int end;

    @BeforeEach
    void write(@TempDir Path folder) throws IOException {
        files = new RaftFiles(folder);
        files.spendVote(1, "c1");
        file = files.group().resolve("current/log_inprogress_0");
        try (SegmentedRaftLogOutputStream out = new SegmentedRaftLogOutputStream(
                file.toFile(), false, 1 << 20, 1 << 16, ByteBuffer.allocateDirect(1 << 16))) {
            for (int index = 0; index < 3; index++) {
                out.write(LogEntryProto.newBuilder()
                        .setTerm(1)
                        .setIndex(index)
                        .setStateMachineLogEntry(StateMachineLogEntryProto.newBuilder()
                                .setLogData(ByteString.copyFromUtf8("x".repeat(ENTRY_BYTES))))
                        .build());
            }
        }
        end = (int) Files.size(file);
        log = Arrays.copyOf(Files.readAllBytes(file), 1 << 16);
    }

    @Test
    void aWholeLogIsLeftAlone() throws IOException {
        assertThat(recovered()).containsExactly(0L, 1L, 2L);
        assertThat(file).hasBinaryContent(log);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 100, ENTRY_BYTES})
    void aWriteThatStoppedEarlyIsDropped(int missing) throws IOException {
        Arrays.fill(log, end - missing, end, (byte) 0);

        assertThat(recovered()).containsExactly(0L, 1L);
    }

    @Test
    void aLastEntryThatLacksASectorIsDropped() throws IOException {
        Arrays.fill(log, 9 * 512, 10 * 512, (byte) 0);

        assertThat(recovered()).containsExactly(0L, 1L);
    }

    @Test
    void aLastEntryWithAWrongBitMayHaveBeenAcknowledged() {
        log[end - 100] ^= 1;

        assertRefused();
    }

    @Test
    void aLostSectorBeforeLaterEntriesIsDamage() {
        Arrays.fill(log, 5 * 512, 6 * 512, (byte) 0);

        assertRefused();
    }

    @Test
    void aWrongLengthThatReachesOverLaterEntriesIsDamage() {
        log[SegmentedRaftLogFormat.getHeaderLength() + 1] |= 0x40;

        assertRefused();
    }

    private void assertRefused() {
        assertThatThrownBy(this::recovered).isInstanceOf(IOException.class);
        assertThat(file).hasBinaryContent(log);
    }

    private List<Long> recovered() throws IOException {
        Files.write(file, log);
        files.dropTornEntry();
        List<Long> indexes = new ArrayList<>();
        files.readLog(entry -> indexes.add(entry.getIndex()));
        return indexes;
    }
}
