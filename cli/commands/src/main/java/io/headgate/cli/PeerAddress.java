package io.headgate.cli;

import io.headgate.model.Endpoint;

/** A coordinator's id and Raft address, as {@code ID=HOST:PORT}. */
record PeerAddress(String id, Endpoint address) {
    /** {@code place} starts the message if the text is refused. */
    static PeerAddress parse(String place, String text) {
        String[] parts = text.split("=", 2);
        if (parts.length != 2) {
            throw new BadInputException(place + "'" + text + "' is not ID=HOST:PORT, like c1=127.0.0.1:7461");
        }
        return new PeerAddress(parts[0].strip(), BadInputException.ifRefused(place, () -> Endpoint.parse(parts[1])));
    }
}
