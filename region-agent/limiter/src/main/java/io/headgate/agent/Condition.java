package io.headgate.agent;

import io.headgate.model.KeyDigest;
import io.headgate.model.policy.ValuePattern;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** One attribute that a request must have, with a value that fits one of the patterns. */
final class Condition {
    final Subject.Attribute attribute;

    /** The digests of the exact values, sorted. */
    final long[] exact;

    private final ValuePattern.Glob[] globs;
    private final ValuePattern.Cidr[] ranges;

    Condition(String name, List<? extends ValuePattern> patterns, KeyDigest digest) {
        attribute = Subject.Attribute.named(name);
        exact = only(ValuePattern.Single.class, patterns)
                .mapToLong(single -> single.digest(digest))
                .sorted()
                .distinct()
                .toArray();
        globs = only(ValuePattern.Glob.class, patterns).toArray(ValuePattern.Glob[]::new);
        ranges = only(ValuePattern.Cidr.class, patterns).toArray(ValuePattern.Cidr[]::new);
    }

    boolean isExact() {
        return globs.length == 0 && ranges.length == 0;
    }

    boolean holds(Subject subject) {
        int position = subject.find(attribute);
        if (position < 0) {
            return false;
        }
        for (ValuePattern.Glob glob : globs) {
            if (glob.matches(subject.text(position))) {
                return true;
            }
        }
        for (ValuePattern.Cidr range : ranges) {
            if (range.contains(subject.address())) {
                return true;
            }
        }
        return exact.length > 0 && Arrays.binarySearch(exact, subject.digest(position)) >= 0;
    }

    private static <T> Stream<T> only(Class<T> kind, List<? extends ValuePattern> patterns) {
        return patterns.stream().filter(kind::isInstance).map(kind::cast);
    }
}
