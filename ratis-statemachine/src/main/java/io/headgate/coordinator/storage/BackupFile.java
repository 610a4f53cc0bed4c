package io.headgate.coordinator.storage;

import io.headgate.model.log.Row;
import io.headgate.protocol.StoredFormat;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UTFDataFormatException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * A backup: a line that says so, the format, where it is from, each row after its length, a zero, and the SHA-256 of
 * all that. Failures are {@link IOException}s whose message is a sentence for the operator.
 */
public final class BackupFile {
    private static final byte[] MAGIC = "headgate backup\n".getBytes(StandardCharsets.US_ASCII);
    private static final int MAX_ROW_BYTES = 64 << 20;

    /** The cluster that a backup is of, the log index of its state, and the wall-clock time. */
    public record Origin(String cluster, long index, long atMillis) {}

    private BackupFile() {}

    /** The file appears whole or not at all, and only its owner can read it. Returns the number of rows. */
    public static long write(Path file, Origin origin, RowPages rows) throws IOException {
        Path target = file.toAbsolutePath();
        Path partial = Files.createTempFile(
                Objects.requireNonNull(target.getParent()), ".backup", DurableFiles.PARTIAL_SUFFIX);
        // Also after Ctrl-C.
        partial.toFile().deleteOnExit();
        try {
            long count;
            MessageDigest checksum = sha256();
            try (DataOutputStream out = new DataOutputStream(
                    new DigestOutputStream(new BufferedOutputStream(Files.newOutputStream(partial)), checksum))) {
                out.write(MAGIC);
                out.writeInt(StoredFormat.VERSION);
                out.writeUTF(origin.cluster());
                out.writeLong(origin.index());
                out.writeLong(origin.atMillis());
                count = rows.writeTo(out);
                out.writeInt(0);
                out.write(checksum.digest());
            }
            DurableFiles.sync(partial);
            DurableFiles.rename(partial, target);
            return count;
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** Checks the whole file, and only then passes on its rows. */
    public static Origin read(Path file, Consumer<Row> rows) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new IOException(Files.exists(file) ? "it is not a regular file" : "there is no such file");
        }
        scan(file, bytes -> {});
        return scan(file, bytes -> rows.accept(StoredFormat.ROW.decode(bytes)));
    }

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Origin scan(Path file, Consumer<byte[]> rows) throws IOException {
        MessageDigest checksum = sha256();
        try (DataInputStream in = new DataInputStream(
                new DigestInputStream(new BufferedInputStream(Files.newInputStream(file)), checksum))) {
            if (!Arrays.equals(in.readNBytes(MAGIC.length), MAGIC)) {
                throw new IOException("it is not a Headgate backup");
            }
            int format = in.readInt();
            if (format > StoredFormat.VERSION) {
                throw UnreadableException.newer("it", format);
            }
            Origin origin = new Origin(in.readUTF(), in.readLong(), in.readLong());
            for (int length = in.readInt(); length != 0; length = in.readInt()) {
                if (length < 0 || length > MAX_ROW_BYTES) {
                    throw damaged("a row has an impossible length");
                }
                byte[] row = new byte[length];
                in.readFully(row);
                rows.accept(row);
            }
            byte[] computed = checksum.digest();
            byte[] stored = new byte[computed.length];
            in.readFully(stored);
            if (!Arrays.equals(computed, stored) || in.read() != -1) {
                throw damaged("its checksum does not match");
            }
            return origin;
        } catch (EOFException e) {
            throw damaged("it ends too soon, as a copy that was cut short would");
        } catch (UTFDataFormatException e) {
            throw damaged("its heading does not parse");
        }
    }

    private static IOException damaged(String cause) {
        return new IOException("it is damaged: " + cause);
    }
}
