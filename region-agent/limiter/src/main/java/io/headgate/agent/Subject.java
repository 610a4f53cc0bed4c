package io.headgate.agent;

import io.headgate.model.Address;
import io.headgate.model.KeyDigest;
import java.util.Objects;

/** A request as the rules read it, with each digest worked out at most once. Each thread reuses its own. */
final class Subject {
    private static final Request NOTHING = new Request();
    private static final KeyDigest NO_DIGEST = new KeyDigest(0, 0);

    /** A name, resolved once when the rules are compiled. {@code builtIn} is its fixed position, or -1. */
    record Attribute(String name, int builtIn) {
        static Attribute named(String name) {
            return new Attribute(name, Request.BUILT_IN.indexOf(name));
        }
    }

    private final long[] digests = new long[Request.FIRST_CUSTOM + Request.MAX_ATTRIBUTES];
    private long digested;

    Request request = NOTHING;
    KeyDigest digest = NO_DIGEST;

    void read(Request newRequest, KeyDigest newDigest) {
        // Most callers reuse both, and a store that is skipped costs no garbage-collector barrier.
        if (request != newRequest) {
            request = newRequest;
        }
        if (!digest.equals(newDigest)) {
            digest = newDigest;
        }
        digested = 0;
    }

    /** The attribute's position in the request, or -1 if the request lacks it. */
    int find(Attribute attribute) {
        int position = attribute.builtIn() >= 0 ? attribute.builtIn() : request.positionOf(attribute.name());
        return position >= 0 && request.valueAt(position) != null ? position : -1;
    }

    String text(int position) {
        return Objects.requireNonNull(request.valueAt(position));
    }

    Address address() {
        return Objects.requireNonNull(request.address());
    }

    long digest(int position) {
        if ((digested & 1L << position) == 0) {
            digests[position] = position == Request.IP ? digest.of(address()) : digest.of(text(position));
            digested |= 1L << position;
        }
        return digests[position];
    }
}
