package io.headgate.coordinator.storage;

import com.google.protobuf.ByteString;
import io.headgate.protocol.ClusterCalls.BackupPage;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;

/** All of a ledger's rows, as they are stored, a page at a time. */
@FunctionalInterface
public interface RowPages {
    /** {@code after} is empty for the first page. */
    BackupPage page(ByteString after) throws IOException;

    /** Writes each row after its length, and returns their number. */
    default long writeTo(DataOutputStream out) throws IOException {
        long count = 0;
        ByteString after = ByteString.EMPTY;
        do {
            BackupPage page = page(after);
            for (ByteString row : page.rows()) {
                out.writeInt(row.size());
                row.writeTo(out);
                count++;
            }
            after = page.next();
        } while (!after.isEmpty());
        return count;
    }

    /** Two replicas at one log index have the same. */
    default String digest() throws IOException {
        MessageDigest digest = BackupFile.sha256();
        writeTo(new DataOutputStream(new DigestOutputStream(OutputStream.nullOutputStream(), digest)));
        return HexFormat.of().formatHex(digest.digest(), 0, Long.BYTES);
    }
}
