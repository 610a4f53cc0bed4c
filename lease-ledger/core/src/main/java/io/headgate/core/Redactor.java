package io.headgate.core;

import io.headgate.model.Address;
import io.headgate.model.KeyDigest;
import io.headgate.model.access.TokenHash;
import io.headgate.model.log.Draft;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.ValuePattern;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes raw credentials, users and addresses out of what an operator wrote, before it reaches the log. */
public final class Redactor {
    private static final Pattern ADDRESS =
            Pattern.compile("[0-9]{1,3}(\\.[0-9]{1,3}){3}|(?!.*:::)([0-9A-Fa-f]{0,4}:){2,7}[0-9A-Fa-f.]{0,15}");
    /** A longer value is looked for only where it starts with a letter or digit, which keeps the search short. */
    private static final int MAX_SHORT_CHARS = 45;

    private final KeyDigest digest;

    public Redactor(KeyDigest digest) {
        this.digest = digest;
    }

    public List<Draft> drafts(List<Draft> drafts) {
        return drafts.stream().map(draft -> draft.with(policy(draft.policy()))).toList();
    }

    /** Exact values become digests, and a range such as 203.0.113.9/24 loses the address that it was written with. */
    public Policy policy(Policy policy) {
        List<String> ranges = policy.match().get(Attributes.IP);
        if (ranges == null) {
            return policy.digested(digest);
        }
        Map<String, List<String>> match = new TreeMap<>(policy.match());
        match.put(Attributes.IP, ranges.stream().map(Redactor::withoutHost).toList());
        return policy.toBuilder().match(match).build().digested(digest);
    }

    /** Puts a digest for each address and token in the text, and for each credential or user that the stored policies name. */
    public String reason(String text, Stream<Policy> policies) {
        if (text.isEmpty()) {
            return text;
        }
        Set<String> hidden = policies.flatMap(Redactor::valuesOf).collect(Collectors.toSet());
        StringBuilder redacted = new StringBuilder();
        for (int start = 0; start < text.length(); ) {
            int longest = Character.isLetterOrDigit(text.charAt(start)) ? text.length() : MAX_SHORT_CHARS;
            int end = isEdge(text, start) ? Math.min(text.length(), start + longest) : start;
            String replacement = null;
            for (; end > start; end--) {
                replacement = isEdge(text, end) ? replacementOf(text, start, end, hidden) : null;
                if (replacement != null) {
                    break;
                }
            }
            redacted.append(replacement != null ? replacement : text.substring(start, start + 1));
            start = replacement != null ? end : start + 1;
        }
        return redacted.toString();
    }

    private static Stream<String> valuesOf(Policy policy) {
        Stream<String> entries = Stream.ofNullable(policy.descriptor())
                .flatMap(node -> node.entries().stream())
                .map(DescriptorNode.Entry::value);
        return Stream.concat(
                entries,
                Stream.concat(
                        policy.key().stream(), policy.match().values().stream().flatMap(List::stream)));
    }

    private @Nullable String replacementOf(String text, int start, int end, Set<String> hidden) {
        String part = text.substring(start, end);
        String asText = KeyDigest.format(digest.of(part));
        if (hidden.contains(asText) || TokenHash.looksLikeToken(part)) {
            return asText;
        } else if (part.length() > MAX_SHORT_CHARS || !ADDRESS.matcher(part).matches() || part.equals("::")) {
            return null;
        }
        try {
            return KeyDigest.format(digest.of(Address.parse(part)));
        } catch (IllegalArgumentException notAnAddress) {
            return null;
        }
    }

    /** Whether a value may start or end here: anywhere but within a word. */
    private static boolean isEdge(String text, int at) {
        return at == 0
                || at == text.length()
                || !Character.isLetterOrDigit(text.charAt(at - 1))
                || !Character.isLetterOrDigit(text.charAt(at));
    }

    private static String withoutHost(String text) {
        if (!(ValuePattern.parse(Attributes.IP, text) instanceof ValuePattern.Cidr range)) {
            return text;
        }
        int bits = range.bits();
        Address network =
                new Address(range.base().high() & mask(bits), range.base().low() & mask(bits - Long.SIZE));
        if (network.equals(range.base())) {
            return text;
        }
        String prefix = text.substring(text.indexOf('/'));
        if (text.indexOf(':') < 0) {
            return IntStream.of(24, 16, 8, 0)
                            .mapToObj(shift -> Long.toString((network.low() >> shift) & 0xff))
                            .collect(Collectors.joining("."))
                    + prefix;
        }
        String groups = IntStream.range(0, 8)
                .mapToObj(i ->
                        Long.toHexString(((i < 4 ? network.high() : network.low()) >> (48 - 16 * (i % 4))) & 0xffff))
                .collect(Collectors.joining(":"));
        return groups.replaceFirst("(:0){2,}$", "::") + prefix;
    }

    /** The highest so many bits of a word. */
    private static long mask(int bits) {
        return bits <= 0 ? 0 : -1L << (Long.SIZE - Math.min(bits, Long.SIZE));
    }
}
