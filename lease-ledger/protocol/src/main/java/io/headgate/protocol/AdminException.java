package io.headgate.protocol;

import io.grpc.Status;
import java.util.stream.Stream;

/** An admin call that failed. The message is a sentence for the operator. */
public final class AdminException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Why the call failed. */
    public enum Kind {
        /** The request cannot be accepted as it is. Nothing changed. */
        INVALID(Status.Code.INVALID_ARGUMENT),
        /** The caller showed no credential, or one that is unknown or revoked. */
        UNAUTHENTICATED(Status.Code.UNAUTHENTICATED),
        /** The caller's role does not allow it. Nothing changed. */
        FORBIDDEN(Status.Code.PERMISSION_DENIED),
        NOT_FOUND(Status.Code.NOT_FOUND),
        /** A policy has changed since the version that the request names. Nothing changed. */
        CONFLICT(Status.Code.ABORTED),
        /** No leader answered. */
        UNAVAILABLE(Status.Code.UNAVAILABLE);

        private final Status.Code code;

        Kind(Status.Code code) {
            this.code = code;
        }

        /** How gRPC carries it. */
        public Status.Code code() {
            return code;
        }

        public static Kind of(Status.Code code) {
            if (code == Status.Code.RESOURCE_EXHAUSTED) {
                // gRPC's own answer to a message over the cap, which no retry would mend.
                return INVALID;
            }
            return Stream.of(values())
                    .filter(kind -> kind.code == code)
                    .findAny()
                    .orElse(UNAVAILABLE);
        }
    }

    private final Kind kind;

    public AdminException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }
}
