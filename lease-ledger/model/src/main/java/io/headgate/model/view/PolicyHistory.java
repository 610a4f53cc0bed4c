package io.headgate.model.view;

import io.headgate.model.log.Pending;
import io.headgate.model.log.Revision;
import io.headgate.model.policy.Policy;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The versions of a policy that the ledger still has, newest first, and the one that waits for its time. */
public record PolicyHistory(
        String id, List<Revision> revisions, @Nullable Pending pending) {
    public Stream<Policy> policies() {
        return Stream.concat(
                revisions.stream().map(each -> each.versioned().policy()),
                Stream.ofNullable(pending).map(each -> each.draft().policy()));
    }
}
