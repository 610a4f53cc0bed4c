package io.headgate.cli;

/** The addresses of {@code headgate dev}, which every other command defaults to. */
final class Defaults {
    static final String LISTEN = "127.0.0.1:7470";
    static final String COORDINATOR_HTTP = "127.0.0.1:7480";
    static final String AGENT_HTTP = "127.0.0.1:7490";

    private Defaults() {}
}
