package io.headgate.chaos;

import io.headgate.chaos.cluster.ContainerHosts;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Skips a test, loudly, unless {@code .ci/containers} started it. */
final class NeedsContainers implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        if (!ContainerHosts.BASE_IMAGE.isEmpty()) {
            return ConditionEvaluationResult.enabled("there is a base image");
        }
        String reason = "SKIPPED: " + context.getDisplayName() + " needs containers. Run it with .ci/containers";
        System.err.printf("%s%n!! %s%n%1$s%n", "!".repeat(reason.length() + 3), reason);
        return ConditionEvaluationResult.disabled(reason);
    }
}
