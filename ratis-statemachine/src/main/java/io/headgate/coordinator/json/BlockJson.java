package io.headgate.coordinator.json;

import io.headgate.model.log.Author;
import io.headgate.model.log.Block;
import io.headgate.model.policy.Policy;
import io.headgate.model.view.Page;
import java.util.Map;
import java.util.TreeMap;

/** Emergency blocks. */
public final class BlockJson {
    private BlockJson() {}

    public static Map<String, Object> page(Page<Block> page) {
        return Json.page("blocks", page, BlockJson::of);
    }

    public static Map<String, Object> of(Block block) {
        long expiry = block.policy().expiresAtMillis();
        Author approved = block.approved();
        return Json.object()
                .with("id", block.id())
                .with("state", state(block))
                .with("match", match(block))
                .with("expires_at", expiry == 0 ? null : Json.time(expiry))
                .with("requested", AuditJson.author(block.requested()))
                .with("approved", approved == null ? null : AuditJson.author(approved))
                .fields();
    }

    public static String state(Block block) {
        return block.isInForce() ? "active" : "pending";
    }

    /** The value that it asks of each attribute. */
    public static Map<String, String> match(Block block) {
        Policy policy = block.policy();
        Map<String, String> values = new TreeMap<>();
        for (int i = 0; i < policy.key().size(); i++) {
            values.put(policy.scope().get(i), policy.key().get(i));
        }
        policy.match().forEach((name, patterns) -> values.put(name, String.join(",", patterns)));
        return values;
    }

    public static Map<String, Object> lifted(String id) {
        return Map.of("lifted", Block.fullId(id));
    }
}
