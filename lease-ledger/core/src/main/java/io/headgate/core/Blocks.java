package io.headgate.core;

import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.AuditRecord.Operation;
import io.headgate.model.log.Author;
import io.headgate.model.log.Block;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Outcome.Refused;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How emergency blocks are requested, approved and ended. One that has ended is only in the audit log. */
final class Blocks {
    static final int MAX_BLOCKS = 10_000;

    final NavigableMap<String, Block> byId = new TreeMap<>();
    private final Tables tables;
    private final PolicyRules policies;
    private long firstExpiryMillis = Long.MAX_VALUE;

    Blocks(Tables tables, PolicyRules policies) {
        this.tables = tables;
        this.policies = policies;
    }

    @Nullable
    Refused refusalOf(Move.AddBlock move) {
        if (!Block.isId(move.policy().id()) || move.policy().action() != Action.BLOCK) {
            return new Refused(
                    Cause.INVALID, "a block's policy must block, and have an id that starts with " + Block.ID_PREFIX);
        } else if (byId.containsKey(move.policy().id())) {
            // A retry, whose expiry has been counted from a later moment.
            Policy known = byId.get(move.policy().id()).policy();
            return known.equals(move.policy().toBuilder()
                            .expiresAtMillis(known.expiresAtMillis())
                            .build())
                    ? null
                    : new Refused(Cause.REPEATED, "another block has that id");
        }
        return byId.size() >= MAX_BLOCKS
                ? new Refused(Cause.FULL, "a cluster holds at most " + MAX_BLOCKS + " blocks")
                : null;
    }

    @Nullable
    Refused refusalOf(Move.ApproveBlock move) {
        Block block = byId.get(move.blockId());
        if (block == null) {
            return unknown();
        } else if (block.isInForce()) {
            return new Refused(Cause.REPEATED, block.id() + " is in force already");
        }
        return move.author().via() == Author.Proof.TRUSTED_NETWORK
                        || move.author().name().equals(block.requested().name())
                ? new Refused(
                        Cause.FORBIDDEN,
                        "a second admin, with a token or certificate of their own, must approve " + block.id() + "; "
                                + block.requested().name() + " requested it")
                : null;
    }

    @Nullable
    Refused refusalOf(Move.LiftBlock move) {
        return byId.containsKey(move.blockId()) ? null : unknown();
    }

    void add(Move.AddBlock move) {
        if (!byId.containsKey(move.policy().id())) {
            put(
                    new Block(move.policy(), move.author(), move.needsApproval(), null),
                    Operation.BLOCK_ADD,
                    move.author());
        }
    }

    void approve(Move.ApproveBlock move) {
        Block block = Objects.requireNonNull(byId.get(move.blockId()));
        put(new Block(block.policy(), block.requested(), true, move.author()), Operation.BLOCK_APPROVE, move.author());
    }

    void lift(Move.LiftBlock move) {
        end(List.of(Objects.requireNonNull(byId.get(move.blockId()))), Operation.BLOCK_LIFT, move.author());
    }

    boolean hasExpired(long nowMillis) {
        return firstExpiryMillis <= nowMillis;
    }

    void expire(long nowMillis) {
        end(
                byId.values().stream()
                        .filter(block -> expiryOf(block) <= nowMillis)
                        .toList(),
                Operation.BLOCK_EXPIRE,
                Author.cluster("", nowMillis));
    }

    void restore(Block block) {
        byId.put(block.id(), block);
        firstExpiryMillis = Math.min(firstExpiryMillis, expiryOf(block));
    }

    private void put(Block block, Operation operation, Author author) {
        restore(block);
        tables.rows.put(new Row.BlockRow(block));
        if (block.isInForce()) {
            policies.set(List.of(block.policy()));
        }
        tables.audit.add(
                operation,
                author,
                List.of(new AuditRecord.Item(
                        block.id(),
                        null,
                        new PolicyVersion(block.policy(), 0),
                        block.isInForce() ? "" : "awaits approval")));
    }

    private void end(List<Block> blocks, Operation operation, Author author) {
        for (Block block : blocks) {
            byId.remove(block.id());
            tables.rows.delete(new Row.BlockRow(block));
            if (block.isInForce()) {
                policies.delete(block.id());
            }
            tables.audit.add(
                    operation,
                    author,
                    List.of(new AuditRecord.Item(
                            block.id(),
                            new PolicyVersion(block.policy(), 0),
                            null,
                            block.isInForce() ? "" : "was never approved")));
        }
        firstExpiryMillis =
                byId.values().stream().mapToLong(Blocks::expiryOf).min().orElse(Long.MAX_VALUE);
    }

    private static long expiryOf(Block block) {
        return block.policy().expiresAtMillis() == 0
                ? Long.MAX_VALUE
                : block.policy().expiresAtMillis();
    }

    /** It does not repeat the id, which may be the blocked credential given by mistake. */
    private static Refused unknown() {
        return new Refused(Cause.UNKNOWN, "there is no block with that id; it may have expired or been lifted");
    }
}
