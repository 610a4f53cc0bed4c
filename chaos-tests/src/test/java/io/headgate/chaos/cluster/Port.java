package io.headgate.chaos.cluster;

/** What a server listens for. An agent has only {@link #HTTP}. */
enum Port {
    RAFT,
    LISTEN,
    HTTP
}
