package io.headgate.coordinator.storage;

import io.headgate.model.log.Entry;
import io.headgate.protocol.MalformedException;
import io.headgate.protocol.StoredFormat;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one Raft entry: a format number, then the ledger's entry. One with nothing after the number is a
 * fence, which changes nothing. Once a leader's fence is applied, so is all that will ever precede it.
 */
public final class LogRecord {
    public static final ByteString FENCE = ByteString.copyFrom(new byte[] {StoredFormat.VERSION});

    private LogRecord() {}

    public static ByteString encode(Entry entry) {
        return FENCE.concat(ByteString.copyFrom(StoredFormat.ENTRY.encode(entry)));
    }

    /** Returns null for a fence. An entry is never taken for one, since its epoch is not zero. */
    public static @Nullable Entry decode(ByteString bytes, long index) throws UnreadableException {
        int format = bytes.isEmpty() ? 0 : Byte.toUnsignedInt(bytes.byteAt(0));
        if (format != StoredFormat.VERSION) {
            UnreadableException.checkFormat("log entry " + index, Integer.toString(format));
        }
        try {
            return bytes.size() == 1
                    ? null
                    : StoredFormat.ENTRY.decode(bytes.substring(1).toByteArray());
        } catch (MalformedException e) {
            throw UnreadableException.damaged("log entry " + index, String.valueOf(e.getMessage()));
        }
    }
}
