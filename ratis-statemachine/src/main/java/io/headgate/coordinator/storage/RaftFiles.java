package io.headgate.coordinator.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogFormat;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.util.SizeInBytes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The files in which Ratis keeps the vote, the members and the log. Use it only while Ratis is not running. */
public final class RaftFiles {
    /** It names a folder on disk, so it never changes. */
    public static final UUID GROUP = UUID.fromString("68656164-6761-7465-0000-000000000001");

    /** Ratis refuses a larger entry, and then forces an election. */
    public static final int MAX_ENTRY_BYTES = 4 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(RaftFiles.class);
    private static final int SECTOR_BYTES = 512;
    private static final byte TERM_TAG = LogEntryProto.TERM_FIELD_NUMBER << 3;

    private final Path group;

    RaftFiles(Path raft) {
        group = raft.resolve(GROUP.toString());
    }

    Path group() {
        return group;
    }

    boolean hasVote() {
        return Files.exists(current().resolve("raft-meta"));
    }

    boolean hasEntries() throws IOException {
        return !segments().isEmpty() || new Snapshots().at(group).newestIndex() >= 0;
    }

    /** Starts a store that takes nothing from an earlier term, and whose vote in this one is spent. */
    void spendVote(long term, String node) throws IOException {
        Files.createDirectories(current());
        DurableFiles.write(current().resolve("raft-meta"), "term=" + term + "\nvotedFor=" + node + "\n");
    }

    /** The members as of the last entry applied, or none before the first. Ratis would ignore a damaged file. */
    List<String> members() throws IOException {
        Path file = current().resolve("raft-meta.conf");
        if (!Files.exists(file)) {
            if (new Snapshots().at(group).newestIndex() > Snapshots.RESTORED.getIndex()) {
                throw UnreadableException.damaged("store " + group, "its list of members is missing");
            }
            return List.of();
        }
        try {
            List<String> ids =
                    LogEntryProto.parseFrom(Files.readAllBytes(file)).getConfigurationEntry().getPeersList().stream()
                            .map(peer -> peer.getId().toStringUtf8())
                            .toList();
            if (!ids.isEmpty()) {
                return ids;
            }
        } catch (InvalidProtocolBufferException e) {
            LOG.debug("{} does not parse", file, e);
        }
        throw UnreadableException.damaged("file " + file, "it lists no members");
    }

    /** Passes on each entry in order, committed or not. It throws at the first that is damaged. */
    void readLog(Consumer<LogEntryProto> entries) throws IOException {
        for (LogSegmentPath segment : segments()) {
            LogSegment.readSegmentFile(
                    segment.getPath().toFile(),
                    segment.getStartEnd(),
                    SizeInBytes.valueOf(MAX_ENTRY_BYTES),
                    CorruptionPolicy.EXCEPTION,
                    null,
                    entries);
        }
    }

    /**
     * Cuts off a last entry that a crash left half written. It was never synced, so it was never acknowledged. Ratis
     * fills the file with zeros ahead of its writes, so the missing part reads as zeros; an entry that is wrong in any
     * other way may have been acknowledged, and is left for Ratis to refuse.
     */
    void dropTornEntry() throws IOException {
        List<LogSegmentPath> segments = segments();
        if (segments.isEmpty()) {
            return;
        }
        Path last = segments.get(segments.size() - 1).getPath();
        if (!last.getFileName().toString().startsWith("log_inprogress")) {
            return;
        }
        byte[] log = Files.readAllBytes(last);
        int start = SegmentedRaftLogFormat.getHeaderLength();
        int end = endOfEntry(log, start);
        while (end > start && hasItsChecksum(log, start, end)) {
            start = end;
            end = endOfEntry(log, start);
        }
        if (end > start
                && isZero(log, end, log.length)
                && lacksAPart(log, start, end)
                && !spansAWholeEntry(log, start, end)) {
            LOG.warn("dropping the last entry of {}, which a crash left half written", last);
            try (FileChannel file = FileChannel.open(last, StandardOpenOption.WRITE)) {
                file.truncate(start);
                file.force(true);
            }
        }
    }

    /** An entry is its length, its bytes and a checksum of both. Returns {@code start} if none fits there. */
    private static int endOfEntry(byte[] log, int start) {
        if (start >= log.length || log[start] == 0) {
            return start;
        }
        try {
            CodedInputStream entry = CodedInputStream.newInstance(log, start, log.length - start);
            entry.skipRawBytes(entry.readRawVarint32());
            entry.skipRawBytes(Integer.BYTES);
            return start + entry.getTotalBytesRead();
        } catch (IOException e) {
            return start;
        }
    }

    private static boolean hasItsChecksum(byte[] log, int start, int end) {
        CRC32C checksum = new CRC32C();
        checksum.update(log, start, end - Integer.BYTES - start);
        return (int) checksum.getValue() == ByteBuffer.wrap(log).getInt(end - Integer.BYTES);
    }

    /** A write that stopped early lacks its end, and a power cut may lose any sector. */
    private static boolean lacksAPart(byte[] log, int start, int end) {
        for (int sector = (start / SECTOR_BYTES + 1) * SECTOR_BYTES; sector < end; sector += SECTOR_BYTES) {
            if (isZero(log, sector, Math.min(end, sector + SECTOR_BYTES))) {
                return true;
            }
        }
        return isZero(log, end - Integer.BYTES, end);
    }

    /** A damaged length can reach over acknowledged entries into the zeros, and look like a write that stopped early. */
    private static boolean spansAWholeEntry(byte[] log, int start, int end) {
        for (int at = start + 1; at < end; at++) {
            int next = startsLikeAnEntry(log, at) ? endOfEntry(log, at) : at;
            if (next > at && next <= end && hasItsChecksum(log, at, next)) {
                return true;
            }
        }
        return false;
    }

    /** After its length, each entry has the tag of its term. That spares most places the checksum. */
    private static boolean startsLikeAnEntry(byte[] log, int start) {
        int at = start;
        while (at < log.length && at < start + Integer.BYTES && log[at] < 0) {
            at++;
        }
        return at + 1 < log.length && log[at + 1] == TERM_TAG;
    }

    private static boolean isZero(byte[] log, int from, int to) {
        return SegmentedRaftLogFormat.isTerminator(log, from, to - from);
    }

    private List<LogSegmentPath> segments() throws IOException {
        return !Files.isDirectory(current())
                ? List.of()
                : DurableFiles.list(current()).stream()
                        .map(LogSegmentPath::matchLogSegment)
                        .filter(Objects::nonNull)
                        .sorted(Comparator.comparing(LogSegmentPath::getStartEnd))
                        .toList();
    }

    private Path current() {
        return group.resolve("current");
    }
}
