package io.headgate.coordinator.storage;

import io.headgate.protocol.StoredFormat;
import java.io.IOException;

/** Stored data that this release must not use. The message is a sentence for the operator. */
public final class UnreadableException extends IOException {
    private static final long serialVersionUID = 1;

    private static final String REPLACE =
            "if the other coordinators have a leader, start this one again on an empty folder, with --join;"
                    + " if not, restore a backup (docs/runbook.md)";

    private UnreadableException(String message) {
        super(message);
    }

    public static UnreadableException damaged(String what, String cause) {
        return new UnreadableException(what + " is damaged (" + cause + "); " + REPLACE);
    }

    /** Refuses any format but the one that this release writes. */
    public static void checkFormat(String what, String format) throws UnreadableException {
        if (!format.matches("[1-9][0-9]{0,8}")) {
            throw damaged(what, "it has no format number");
        }
        if (Integer.parseInt(format) > StoredFormat.VERSION) {
            throw newer(what, Integer.parseInt(format));
        }
    }

    static UnreadableException newer(String what, int format) {
        return new UnreadableException(what + " has format " + format + ", and this release reads up to format "
                + StoredFormat.VERSION + ": run a newer release of Headgate");
    }
}
