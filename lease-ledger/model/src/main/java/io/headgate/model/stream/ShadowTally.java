package io.headgate.model.stream;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a shadow policy would have done, since its present version reached the holder or holders counted.
 *
 * @param wouldDeny the requests that it would have refused
 * @param wouldDenyAdmitted those of them that the enforced policies admitted
 * @param wouldAdmitRefused the requests that it would have admitted, and that the enforced policies refused
 * @param keys the keys with the most would-be denials, most first. A count is never too high
 */
public record ShadowTally(
        String policyId,
        long version,
        long requests,
        long wouldDeny,
        long wouldDenyAdmitted,
        long wouldAdmitRefused,
        List<KeyCount> keys) {
    public static final int MAX_KEYS = 32;

    /** The label has no credential, user or address in it. */
    public record KeyCount(String label, long wouldDeny) {
        public KeyCount {
            if (label.length() > Demand.MAX_LABEL_CHARS) {
                throw new IllegalArgumentException("a label is too long");
            }
        }
    }

    public ShadowTally {
        if (keys.size() > MAX_KEYS) {
            throw new IllegalArgumentException("a tally has at most " + MAX_KEYS + " keys");
        }
    }

    /** The two together, for one policy version at different holders. */
    public ShadowTally plus(ShadowTally other) {
        Map<String, Long> counts = new TreeMap<>();
        Stream.concat(keys.stream(), other.keys.stream())
                .forEach(key -> counts.merge(key.label(), key.wouldDeny(), Long::sum));
        return new ShadowTally(
                policyId,
                version,
                requests + other.requests,
                wouldDeny + other.wouldDeny,
                wouldDenyAdmitted + other.wouldDenyAdmitted,
                wouldAdmitRefused + other.wouldAdmitRefused,
                mostAffected(counts.entrySet().stream().map(count -> new KeyCount(count.getKey(), count.getValue()))));
    }

    public static List<KeyCount> mostAffected(Stream<KeyCount> counts) {
        return counts.sorted(Comparator.comparingLong(KeyCount::wouldDeny).reversed())
                .limit(MAX_KEYS)
                .toList();
    }
}
