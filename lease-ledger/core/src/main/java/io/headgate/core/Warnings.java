package io.headgate.core;

import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Pending;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rollout;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What a valid change does that its author may not have meant. */
final class Warnings {
    private static final int MAX_WARNINGS = 20;

    private Warnings() {}

    static List<String> about(List<AuditRecord.Item> changes, Schedule schedule) {
        List<String> warnings = new ArrayList<>();
        for (AuditRecord.Item change : changes) {
            Consumer<String> warn = what -> warnings.add("policy '" + change.id() + "' " + what);
            Pending pending = schedule.byPolicy.get(change.id());
            if (pending != null) {
                warn.accept(cancelling(pending));
            }
            PolicyVersion before = change.before();
            Policy after = Objects.requireNonNull(change.after()).policy();
            if (after.action() == Action.ENFORCE
                    && after.replaces().isEmpty()
                    && !after.rollout().equals(Rollout.EVERYWHERE)) {
                warn.accept(
                        "has a rollout and replaces no policy, so the keys outside the rollout have no limit from it; to roll out a new limit, give it another id and have it replace the old one");
            } else if (before != null
                    && before.policy().action() == Action.ENFORCE
                    && (after.action() == Action.SHADOW || after.action() == Action.EXEMPT)) {
                warn.accept("stops being enforced, so its keys have no limit from it");
            }
        }
        return warnings.size() <= MAX_WARNINGS
                ? warnings
                : Stream.concat(
                                warnings.stream().limit(MAX_WARNINGS),
                                Stream.of("and " + (warnings.size() - MAX_WARNINGS) + " more warnings"))
                        .toList();
    }

    static String cancelling(Pending pending) {
        return "loses the version that was pending for "
                + Instant.ofEpochMilli(pending.draft().effectiveAtMillis());
    }
}
