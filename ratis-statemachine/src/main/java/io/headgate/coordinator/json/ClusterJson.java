package io.headgate.coordinator.json;

import io.headgate.model.view.AgentView;
import io.headgate.model.view.Verification;
import io.headgate.protocol.ClusterCalls.Comparison;
import io.headgate.protocol.ClusterCalls.Membership;
import io.headgate.protocol.ClusterStatus;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The coordinators and the agents. */
public final class ClusterJson {
    private ClusterJson() {}

    public static Map<String, Object> of(ClusterStatus status) {
        return Json.object()
                .with("leader", status.leader())
                .with("epoch", status.epoch())
                .with("hold_ms", TimeUnit.NANOSECONDS.toMillis(status.holdNanos() + 999_999))
                .with("members", status.members(), ClusterJson::member)
                .with("agents", status.agents(), ClusterJson::agent)
                .fields();
    }

    public static Map<String, Object> of(Membership membership) {
        return Json.object()
                .with("leader", membership.leader())
                .with("members", membership.members())
                .fields();
    }

    /** With {@code needsAll}, a replica that could not be compared is a failure too. */
    public static Map<String, Object> of(Verification sums, Comparison comparison, boolean needsAll) {
        Json json = Json.object();
        LedgerJson.of(sums).forEach(json::with);
        return json.with("ok", sums.violations().isEmpty() && comparison.passes(needsAll))
                .with("index", comparison.index())
                .with(
                        "replicas",
                        comparison.replicas(),
                        copy -> Json.object()
                                .with("id", copy.id())
                                .with("state", Json.word(copy.state()))
                                .with("digest", copy.digest().isEmpty() ? null : copy.digest())
                                .fields())
                .fields();
    }

    private static Map<String, Object> member(ClusterStatus.Member member) {
        return Json.object()
                .with("id", member.id())
                .with("address", member.address().toString())
                .with("role", Json.word(member.role()))
                .with("commit_index", commitIndex(member))
                .fields();
    }

    private static Map<String, Object> agent(AgentView agent) {
        return Json.object()
                .with("name", agent.name())
                .with("region", agent.region())
                .with("holder_id", agent.holderId())
                .with("connected", agent.connected())
                .with("renewed_ms_ago", TimeUnit.NANOSECONDS.toMillis(agent.sinceRenewalNanos()))
                .with("leases", agent.leases())
                .fields();
    }

    public static @Nullable Long commitIndex(ClusterStatus.Member member) {
        return member.commitIndex().isPresent() ? member.commitIndex().getAsLong() : null;
    }
}
