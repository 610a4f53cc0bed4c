package io.headgate.chaos.cluster;

import java.io.IOException;

/** The machines of one cluster. Closing it removes them. */
public abstract class Hosts implements AutoCloseable {
    abstract Host create(String name) throws IOException;

    /** Whether the servers listen beyond loopback, and must be told to trust that network. */
    abstract boolean haveOwnNetwork();
}
