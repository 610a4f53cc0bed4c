package io.headgate.model.policy;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The rule that spans policies: {@code replaces} has no cycle, since none of its policies would ever apply. */
public final class Replacements {
    private Replacements() {}

    /** The id of a policy on a cycle that is reachable from {@code starts}, if there is one. */
    public static Optional<String> onCycle(Collection<String> starts, Function<String, List<String>> replacesOf) {
        record Visit(String id, Iterator<String> next) {}
        Set<String> onPath = new HashSet<>();
        Set<String> seen = new HashSet<>();
        Deque<Visit> path = new ArrayDeque<>();
        path.push(new Visit("", starts.iterator()));
        while (!path.isEmpty()) {
            Visit visit = path.getFirst();
            if (!visit.next().hasNext()) {
                onPath.remove(path.pop().id());
                continue;
            }
            String id = visit.next().next();
            if (onPath.contains(id)) {
                return Optional.of(id);
            }
            if (seen.add(id)) {
                onPath.add(id);
                path.push(new Visit(id, replacesOf.apply(id).iterator()));
            }
        }
        return Optional.empty();
    }
}
