package io.headgate.protocol;

import com.google.protobuf.ByteString;
import java.util.List;

/** The requests and replies of the admin calls that concern the coordinators themselves. */
public final class ClusterCalls {
    private ClusterCalls() {}

    /** {@code address} is its Raft address. */
    public record NewMember(String id, String address, String reason) {}

    /**
     * A change of leader.
     *
     * @param from the leader that the caller saw, so that a retry does not move the leadership again
     * @param to empty for the follower that is most up to date
     */
    public record Transfer(String from, String to, String reason) {}

    /** The cluster after a change. */
    public record Membership(String leader, List<String> members) {}

    /** How the members' rows compare at one log index. */
    public record Comparison(long index, List<Copy> replicas) {
        /** {@code digest} is empty if it gave none. */
        public record Copy(String id, State state, String digest) {}

        /** A copy is judged by the commonest digest or, in a tie, by the leader's. */
        public enum State {
            SAME,
            DIFFERS,
            /** It answers, but gave no digest of that index in time. */
            BEHIND,
            UNREACHABLE
        }

        public boolean passes(boolean needsAll) {
            return replicas.stream()
                    .allMatch(copy -> needsAll ? copy.state() == State.SAME : copy.state() != State.DIFFERS);
        }
    }

    /** A backup that the leader holds open: the ledger as it was at that log index. */
    public record BackupHead(String id, String cluster, long index, long atMillis) {}

    /** {@code after} is empty for the first page. */
    public record BackupCursor(String id, ByteString after) {}

    /** Rows as they are stored. {@code next} is empty on the last page. */
    public record BackupPage(List<ByteString> rows, ByteString next) {}
}
