package io.headgate.model.policy;

import io.headgate.model.KeyDigest;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The node of an Envoy descriptor tree that a policy stands for. The policies of a domain together make up its tree.
 *
 * @param entries the path from the domain's root; empty for the policy that counts descriptors with a limit of their own
 * @param order where the last entry is a wildcard, its turn among its siblings
 * @param name what {@code replaces} and Envoy's responses call the limit, or empty
 * @param replaces the names of the limits that do not apply to a call that reaches this node
 */
public record DescriptorNode(
        String domain, List<Entry> entries, int order, String name, List<String> replaces, Set<Mode> modes) {

    public static final String FIELD = "descriptor";
    public static final int MAX_ENTRIES = 14;
    public static final int MAX_NAME_CHARS = 256;

    /** Values are read like those of this attribute: as text, even an address, or else as a digest. */
    static final String VALUES_LIKE = Attributes.CREDENTIAL;

    /** Keys whose values say what is asked for or which plan applies, and not who asks. */
    private static final Set<String> PLAIN_KEYS = Set.of(
            "generic_key",
            "header_match",
            "query_match",
            "source_cluster",
            "destination_cluster",
            "tenant",
            "tenant_id",
            "route",
            "path",
            "method",
            "plan",
            "tier");

    /** What a policy's action cannot say about a node. */
    public enum Mode {
        /** An exemption that reports all its tokens as remaining. */
        UNLIMITED,
        /** It refuses a call only if every such node that the call reaches is over its limit. */
        QUOTA_MODE,
        /** A block that refuses nothing. */
        SHADOW_MODE
    }

    /**
     * One step down the tree.
     *
     * @param value exact text, a digest, a pattern with stars, or empty for any value
     * @param shared whether all the values that fit the pattern have one allowance
     */
    public record Entry(String key, String value, boolean shared) {
        public Entry {
            require(
                    !key.isEmpty() && key.length() <= MAX_NAME_CHARS,
                    "a key has 1 to " + MAX_NAME_CHARS + " characters");
            require(!key.contains("*"), "a star in a key is not supported; name each key");
            require(
                    value.length() <= Attributes.MAX_VALUE_CHARS,
                    "a value may have at most " + Attributes.MAX_VALUE_CHARS + " characters");
            require(!shared || value.contains("*"), "share_threshold needs a value with a star");
        }

        /** Null if any value fits. */
        public @Nullable ValuePattern pattern() {
            return value.isEmpty() ? null : ValuePattern.parse(VALUES_LIKE, value);
        }

        public boolean isWildcard() {
            return value.contains("*");
        }

        /** Whether each value that fits has an allowance of its own. */
        public boolean countsEachValue() {
            return value.isEmpty() || (isWildcard() && !shared);
        }

        /** A key can have any name, so every exact value is taken for a credential unless its key is known not to be. */
        public boolean isSensitive() {
            return !value.isEmpty() && !isWildcard() && !PLAIN_KEYS.contains(key.toLowerCase(Locale.ROOT));
        }

        private Entry digested(KeyDigest digest) {
            return isSensitive()
                    ? new Entry(
                            key,
                            KeyDigest.format(
                                    ValuePattern.single(VALUES_LIKE, value).digest(digest)),
                            false)
                    : this;
        }

        @Override
        public String toString() {
            return value.isEmpty() ? key : key + "=" + value;
        }
    }

    public DescriptorNode {
        entries = List.copyOf(entries);
        replaces = List.copyOf(replaces);
        modes = Set.copyOf(modes);
        require(
                !domain.isEmpty() && domain.length() <= MAX_NAME_CHARS,
                "a domain has 1 to " + MAX_NAME_CHARS + " characters");
        require(entries.size() <= MAX_ENTRIES, "may be at most " + MAX_ENTRIES + " entries deep");
        require(order >= 0, "order must be from 0 to " + Integer.MAX_VALUE);
        require(
                order == 0
                        || (!entries.isEmpty()
                                && entries.get(entries.size() - 1).isWildcard()),
                "order has meaning only where the last entry has a star");
        require(name.length() <= MAX_NAME_CHARS, "a name may have at most " + MAX_NAME_CHARS + " characters");
        require(replaces.size() <= Policy.MAX_LIST_VALUES, "may replace at most " + Policy.MAX_LIST_VALUES + " limits");
        for (String other : replaces) {
            require(
                    !other.isEmpty() && other.length() <= MAX_NAME_CHARS,
                    "a name under replaces has 1 to " + MAX_NAME_CHARS + " characters");
            require(!other.equals(name), "a limit cannot replace itself");
        }
        require(
                !entries.isEmpty() || (name.isEmpty() && replaces.isEmpty() && modes.isEmpty()),
                "a policy for overrides has only a domain");
    }

    /** The node of the policies that count the domain's descriptors with a limit of their own, one for each unit. */
    public static DescriptorNode overridesOf(String domain) {
        return new DescriptorNode(domain, List.of(), 0, "", List.of(), Set.of());
    }

    public boolean isForOverrides() {
        return entries.isEmpty();
    }

    /** The keys whose values together pick an allowance. */
    public List<String> countedKeys() {
        return entries.stream().filter(Entry::countsEachValue).map(Entry::key).toList();
    }

    void checkFits(Action action, Algorithm algorithm) {
        require(!modes.contains(Mode.UNLIMITED) || action == Action.EXEMPT, "unlimited needs action: exempt");
        require(
                !modes.contains(Mode.SHADOW_MODE) || action == Action.BLOCK,
                "shadow_mode needs action: block; for a limit, write action: shadow");
        require(
                !modes.contains(Mode.QUOTA_MODE) || action != Action.EXEMPT,
                "quota_mode has no meaning with action: exempt");
        require(
                !isForOverrides()
                        || (action.hasLimit()
                                && algorithm instanceof Algorithm.FixedWindow fixed
                                && fixed.window() instanceof Window.Every
                                && DescriptorUnit.ofLength(fixed.period()).isPresent()),
                "a policy for overrides needs a limit and a fixed window of 1s, 1m, 1h, 1d, 7d, 30d or 365d");
    }

    DescriptorNode digested(KeyDigest digest) {
        return new DescriptorNode(
                domain, entries.stream().map(entry -> entry.digested(digest)).toList(), order, name, replaces, modes);
    }

    private static void require(boolean holds, String cause) {
        if (!holds) {
            throw new InvalidPolicyException(FIELD, cause);
        }
    }
}
