package io.headgate.model.policy;

import io.headgate.model.AccountId;
import io.headgate.model.KeyDigest;
import io.headgate.model.Limit;
import io.headgate.model.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One limit, exemption or block, and the requests that it applies to. The constructor checks every field and throws
 * {@link InvalidPolicyException}.
 *
 * @param scope the attributes whose values form a key; empty for one global allowance
 * @param key one value for each attribute of the scope, or empty for every key
 * @param match for each attribute, the patterns of which one must fit
 * @param replaces the policies that do not apply where this one does
 * @param burstTokens the burst of a token bucket, or the limit of any other algorithm
 * @param chargesRefused whether a request that is refused is charged all the same
 * @param owner free text, or empty
 * @param expiresAtMillis for a block, the wall-clock time at which even an agent that is cut off lifts it; or zero
 * @param descriptor for a policy that applies to one node of an Envoy descriptor tree, and to nothing else
 */
public record Policy(
        String id,
        List<String> scope,
        List<String> key,
        Map<String, List<String>> match,
        List<String> replaces,
        Rate sustainedRate,
        long burstTokens,
        Duration leaseDuration,
        Duration maxWait,
        String owner,
        OnDisconnect onDisconnect,
        Enforcement enforcement,
        Action action,
        Rollout rollout,
        long expiresAtMillis,
        Algorithm algorithm,
        boolean chargesRefused,
        @Nullable DescriptorNode descriptor) {

    /** What every policy but a token bucket has in place of a rate. The burst of an exemption or a block is 1. */
    public static final Rate NO_RATE = new Rate(1, Duration.ofSeconds(1));

    public static final Duration DEFAULT_LEASE_DURATION = Duration.ofSeconds(10);
    public static final Duration DEFAULT_MAX_WAIT = Duration.ofMillis(500);
    public static final Duration MIN_LEASE_DURATION = Duration.ofSeconds(1);
    public static final Duration MAX_LEASE_DURATION = Duration.ofDays(7);
    public static final Duration LONGEST_MAX_WAIT = Duration.ofSeconds(60);
    public static final int MAX_SCOPE_ATTRIBUTES = 8;
    public static final int MAX_MATCH_ATTRIBUTES = 32;
    public static final int MAX_LIST_VALUES = 10_000;
    public static final int MAX_OWNER_CHARS = 256;

    private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._:-]{0,127}");

    public Policy {
        requireId("id", id);
        scope = checkedScope(scope);
        key = checkedKey(scope, key);
        match = checkedMatch(match);
        replaces = List.copyOf(replaces);
        require(replaces.size() <= MAX_LIST_VALUES, "replaces", "may name at most " + MAX_LIST_VALUES + " policies");
        replaces.forEach(other -> requireId("replaces", other));
        require(!replaces.contains(id), "replaces", "a policy cannot replace itself");
        require(
                burstTokens >= 1 && burstTokens <= Units.MAX_BURST_TOKENS,
                algorithm instanceof Algorithm.Quota ? "limit" : "burst_capacity",
                "must be from 1 to " + Units.MAX_BURST_TOKENS);
        require(
                within(leaseDuration, MIN_LEASE_DURATION, MAX_LEASE_DURATION),
                "lease_duration",
                "must be from 1s to 7d");
        require(within(maxWait, Duration.ZERO, LONGEST_MAX_WAIT), "max_wait", "must be from 0s to 60s");
        require(owner.length() <= MAX_OWNER_CHARS, "owner", "may have at most " + MAX_OWNER_CHARS + " characters");
        require(
                enforcement != Enforcement.AGENT || onDisconnect.equals(OnDisconnect.DENY),
                "on_disconnect",
                "has no meaning with enforcement: agent, which works without coordinators; remove it");
        require(
                action.hasLimit()
                        || (sustainedRate.equals(NO_RATE)
                                && burstTokens == 1
                                && onDisconnect.equals(OnDisconnect.DENY)),
                "action",
                "an exemption or a block has no sustained_rate, burst_capacity or on_disconnect");
        require(
                expiresAtMillis == 0 || (expiresAtMillis > 0 && action == Action.BLOCK),
                "action",
                "only a block can expire");
        if (algorithm instanceof Algorithm.Quota) {
            require(sustainedRate.equals(NO_RATE), "sustained_rate", "is for a token bucket only");
            require(
                    !(onDisconnect instanceof OnDisconnect.Emergency),
                    "on_disconnect",
                    "an emergency reserve is re-armed by refill, which only a token bucket has; use local, or a longer lease_duration");
        }
        require(
                !(chargesRefused && algorithm instanceof Algorithm.Concurrency),
                "charge_refused",
                "a refused request holds nothing, so it cannot be charged to a concurrency limit");
        if (descriptor != null) {
            require(
                    scope.isEmpty() && match.isEmpty() && replaces.isEmpty(),
                    DescriptorNode.FIELD,
                    "takes the place of scope, key, match and replaces; remove those");
            descriptor.checkFits(action, algorithm);
        }
    }

    /** A policy for every key of the scope, with the default of every other field. */
    public static Policy of(String id, String scope, Rate sustainedRate, long burstTokens) {
        return new Policy(
                id,
                List.of(scope),
                List.of(),
                Map.of(),
                List.of(),
                sustainedRate,
                burstTokens,
                DEFAULT_LEASE_DURATION,
                DEFAULT_MAX_WAIT,
                "",
                OnDisconnect.DENY,
                Enforcement.GLOBAL,
                Action.ENFORCE,
                Rollout.EVERYWHERE,
                0,
                Algorithm.TOKEN_BUCKET,
                false,
                null);
    }

    /** A window or a concurrency limit for every key of the scope. */
    public static Policy of(String id, String scope, Algorithm.Quota algorithm, long limitTokens) {
        return of(id, scope, NO_RATE, limitTokens).toBuilder()
                .algorithm(algorithm)
                .build();
    }

    /** An exemption or a block for every key of the scope. */
    public static Policy of(String id, String scope, Action action) {
        return of(id, scope, NO_RATE, 1).toBuilder().action(action).build();
    }

    public PolicyBuilder toBuilder() {
        return new PolicyBuilder(this);
    }

    /** Each region's emergency reserve, as a limit that never refills. */
    public Limit reserve() {
        return onDisconnect instanceof OnDisconnect.Emergency emergency
                ? new Limit(0, emergency.tokens() * Units.MICROS_PER_TOKEN)
                : Limit.ZERO;
    }

    public Limit limitOf(AccountId account) {
        return account.isReserve() ? reserve() : limit();
    }

    /** How long after a heartbeat an agent may still admit anything. */
    public Duration reserveDuration() {
        return leaseDuration.plus(onDisconnect.window());
    }

    /** The template from which the holders of a region get their standing leases. */
    public AccountId templateFor(String region) {
        return new AccountId(id, enforcement == Enforcement.REGIONAL ? region : "", AccountId.TEMPLATE_KEY);
    }

    /** Zero for an exemption or a block. Only a token bucket has a rate. */
    public Limit limit() {
        long rate = algorithm instanceof Algorithm.Quota ? 0 : sustainedRate.microsPerDay();
        return action.hasLimit() ? new Limit(rate, burstTokens * Units.MICROS_PER_TOKEN) : Limit.ZERO;
    }

    /** The limit with the rate at which it can be spent in the long run, which for a quota is one limit in each period. */
    public Limit pace() {
        Limit limit = limit();
        return algorithm instanceof Algorithm.Quota quota
                ? new Limit(
                        Math.min(
                                Units.MAX_RATE,
                                Units.scale(
                                        limit.burst(),
                                        Units.NANOS_PER_DAY,
                                        quota.period().toNanos())),
                        limit.burst())
                : limit;
    }

    /** Whether the policy has just one key. */
    public boolean hasOneKey() {
        return descriptor == null
                ? scope.size() == key.size()
                : !descriptor.isForOverrides() && descriptor.countedKeys().isEmpty();
    }

    /** The account key for one value of each attribute of the scope, each raw or written as a digest. */
    public long accountKey(List<String> values, KeyDigest digest) {
        require(
                descriptor == null || !descriptor.isForOverrides(),
                "key",
                "a policy for overrides has whole descriptors for keys, which cannot be named");
        List<String> names = descriptor == null ? scope : descriptor.countedKeys();
        require(values.size() == names.size(), "key", "needs one value for each of " + names);
        long combined = KeyDigest.GLOBAL_KEY;
        for (int i = 0; i < values.size(); i++) {
            long part = ValuePattern.single(
                            descriptor == null ? scope.get(i) : DescriptorNode.VALUES_LIKE, values.get(i))
                    .digest(digest);
            combined = i == 0 ? part : digest.combine(combined, part);
        }
        return combined;
    }

    /** This policy as the ledger may store it: with every exact credential, user and address as a digest. */
    public Policy digested(KeyDigest digest) {
        List<String> hiddenKey = new ArrayList<>();
        for (int i = 0; i < key.size(); i++) {
            hiddenKey.add(hidden(scope.get(i), key.get(i), ValuePattern.single(scope.get(i), key.get(i)), digest));
        }
        Map<String, List<String>> hiddenMatch = new TreeMap<>();
        match.forEach((name, values) -> hiddenMatch.put(
                name,
                values.stream()
                        .map(value -> hidden(name, value, ValuePattern.parse(name, value), digest))
                        .toList()));
        return toBuilder()
                .key(hiddenKey)
                .match(hiddenMatch)
                .descriptor(descriptor == null ? null : descriptor.digested(digest))
                .build();
    }

    private static String hidden(String attribute, String text, ValuePattern pattern, KeyDigest digest) {
        return Attributes.isSensitive(attribute) && pattern instanceof ValuePattern.Single single
                ? KeyDigest.format(single.digest(digest))
                : text;
    }

    private static List<String> checkedScope(List<String> given) {
        List<String> scope = given.stream().map(Attributes::canonical).toList();
        if (scope.equals(List.of(Attributes.GLOBAL))) {
            return List.of();
        }
        require(
                scope.size() <= MAX_SCOPE_ATTRIBUTES,
                "scope",
                "may have at most " + MAX_SCOPE_ATTRIBUTES + " attributes");
        scope.forEach(name -> requireAttribute("scope", name));
        require(Set.copyOf(scope).size() == scope.size(), "scope", "names an attribute twice");
        return scope;
    }

    private static List<String> checkedKey(List<String> scope, List<String> key) {
        require(
                key.isEmpty() || key.size() == scope.size(),
                "key",
                scope.isEmpty() ? "a global scope has no keys" : "needs one value for each of " + scope);
        for (int i = 0; i < key.size(); i++) {
            try {
                ValuePattern.single(scope.get(i), key.get(i));
            } catch (IllegalArgumentException e) {
                throw new InvalidPolicyException("key", String.valueOf(e.getMessage()));
            }
        }
        return List.copyOf(key);
    }

    private static Map<String, List<String>> checkedMatch(Map<String, List<String>> given) {
        require(
                given.size() <= MAX_MATCH_ATTRIBUTES,
                "match",
                "may have at most " + MAX_MATCH_ATTRIBUTES + " attributes");
        Map<String, List<String>> match = new TreeMap<>();
        given.forEach((spelling, values) -> {
            String name = Attributes.canonical(spelling);
            String field = "match." + spelling;
            requireAttribute("match", name);
            require(
                    !values.isEmpty() && values.size() <= MAX_LIST_VALUES,
                    field,
                    "needs 1 to " + MAX_LIST_VALUES + " values");
            require(match.put(name, List.copyOf(values)) == null, field, "names " + name + " twice");
            try {
                values.forEach(value -> ValuePattern.parse(name, value));
            } catch (IllegalArgumentException e) {
                throw new InvalidPolicyException(field, String.valueOf(e.getMessage()));
            }
        });
        return Collections.unmodifiableMap(match);
    }

    private static void requireAttribute(String field, String name) {
        require(!name.equals(Attributes.GLOBAL), field, "global is a scope by itself, not an attribute");
        require(
                !name.isEmpty()
                        && name.length() <= Attributes.MAX_NAME_CHARS
                        && name.chars().noneMatch(c -> c <= ' ' || c == ',' || Character.isISOControl(c)),
                field,
                "an attribute name has 1 to " + Attributes.MAX_NAME_CHARS
                        + " characters and no spaces or commas; write several as a list, like [tenant, route]");
    }

    private static void requireId(String field, String id) {
        require(
                ID.matcher(id).matches(),
                field,
                "a policy id has 1 to 128 letters, digits or . _ : - and starts with a letter or digit");
    }

    private static boolean within(Duration value, Duration least, Duration most) {
        return value.compareTo(least) >= 0 && value.compareTo(most) <= 0;
    }

    private static void require(boolean holds, String field, String cause) {
        if (!holds) {
            throw new InvalidPolicyException(field, cause);
        }
    }
}
