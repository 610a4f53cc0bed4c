package io.headgate.core;

import io.headgate.model.stream.LeaderMessage;

/** The leader's end of one agent's stream. Its methods must not block, or call back into the {@link Leader}. */
public interface Link {
    void send(LeaderMessage message);

    void close();
}
