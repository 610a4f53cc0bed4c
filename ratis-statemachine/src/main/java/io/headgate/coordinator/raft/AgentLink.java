package io.headgate.coordinator.raft;

import io.headgate.core.Link;

/** One agent's stream, as a {@link Term} sees it. No method may block or call back. */
public interface AgentLink extends Link {
    /** Ends the stream because this node has stopped leading. */
    void abandon(String reason);
}
