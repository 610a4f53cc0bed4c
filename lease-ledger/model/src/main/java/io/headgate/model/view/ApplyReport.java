package io.headgate.model.view;

import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Outcome;
import io.headgate.model.policy.PolicyVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an apply did, or would do.
 *
 * @param changes before and after, for as many of the changed policies as an audit record holds
 * @param sole if there is just one policy, that as it is stored; with version zero if it waits for its time
 * @param warnings a sentence each
 */
public record ApplyReport(
        List<Outcome.PolicyResult> results,
        List<AuditRecord.Item> changes,
        @Nullable PolicyVersion sole,
        List<String> warnings) {}
