package io.headgate.protocol;

import io.headgate.model.access.Identity;
import io.headgate.model.access.TokenHash;
import io.headgate.model.log.Block;
import io.headgate.model.log.Draft;
import io.headgate.model.log.Upload;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.InvalidPolicyException;
import io.headgate.model.policy.Policy;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The requests of the admin service. A reason is for the audit log, and may be empty but for a new block. */
public final class AdminRequests {
    private AdminRequests() {}

    /** Applies the upload's policies and then these, all or none. */
    public record Apply(Upload upload, List<Draft> drafts, boolean dryRun, String reason) {}

    /** One part of an upload, numbered from one. */
    public record Stage(String uploadId, int part, List<Draft> drafts) {}

    /** Asks for the items whose ids follow {@code after}. */
    public record Listing(String after, int limit) {}

    /** The policy, block or token to act on. */
    public record Target(String id, String reason) {}

    public record Rollback(String id, long version, boolean dryRun, String reason) {}

    /** A lifetime of zero lasts until the block is lifted. */
    public record NewBlock(Policy policy, long lifetimeMillis, boolean needsApproval, String reason) {
        private static final Duration MAX_LIFETIME = Duration.ofDays(366);

        public NewBlock {
            if (lifetimeMillis != 0) {
                lifetimeMillis(Duration.ofMillis(lifetimeMillis));
            }
        }

        /** Throws IllegalArgumentException with the cause, if a block cannot last that long. */
        public static long lifetimeMillis(Duration lifetime) {
            if (lifetime.compareTo(Duration.ofSeconds(1)) < 0 || lifetime.compareTo(MAX_LIFETIME) > 0) {
                throw new IllegalArgumentException(
                        "a block expires in 1s to 366d; without an expiry it lasts until it is lifted");
            }
            return lifetime.toMillis();
        }

        /**
         * A block of the requests that have all these values. The caller draws its id, so that a retry adds no second.
         * An address may be a range, and a route a pattern; any other star is only a star.
         *
         * @throws InvalidPolicyException if a name or a value cannot be one
         */
        public static NewBlock of(
                Map<String, String> values, long lifetimeMillis, boolean needsApproval, String reason) {
            List<String> scope = new ArrayList<>();
            List<String> key = new ArrayList<>();
            Map<String, List<String>> match = new TreeMap<>();
            new TreeMap<>(values).forEach((spelling, value) -> {
                String name = Attributes.canonical(spelling);
                if (name.equals(Attributes.GLOBAL)) {
                    throw new InvalidPolicyException("match", "global is not an attribute");
                } else if (!value.equals(value.strip())) {
                    // As a digest, nobody could see why it never matches.
                    throw new InvalidPolicyException("match", "the value of " + name + " starts or ends with a space");
                } else if ((name.equals(Attributes.IP) && value.contains("/"))
                        || (name.equals(Attributes.ROUTE) && value.contains("*"))) {
                    match.put(spelling, List.of(value));
                } else {
                    scope.add(name);
                    key.add(value);
                }
            });
            String id = Block.ID_PREFIX + HexFormat.of().toHexDigits(new SecureRandom().nextLong(), 12);
            Policy policy = Policy.of(id, Attributes.GLOBAL, Action.BLOCK).toBuilder()
                    .scope(scope)
                    .key(key)
                    .match(match)
                    .build();
            return new NewBlock(policy, lifetimeMillis, needsApproval, reason);
        }
    }

    /** The caller draws the token, so that only its hash travels. */
    public record NewToken(TokenHash hash, Identity identity, String reason) {}
}
