package io.headgate.cli.output;

import io.headgate.coordinator.json.BlockJson;
import io.headgate.model.access.Identity;
import io.headgate.model.log.Author;
import io.headgate.model.log.Block;
import io.headgate.model.log.IssuedToken;
import java.util.List;
import java.util.stream.Collectors;

/** Blocks, tokens and identities, for people. */
public final class AccessTables {
    private AccessTables() {}

    public static String block(Block block) {
        return blocks(List.of(block))
                + (block.isInForce()
                        ? ""
                        : "\nIt refuses nothing until another admin runs: headgate block approve "
                                + Text.printable(block.id()));
    }

    public static String blocks(List<Block> blocks) {
        Table table = new Table("BLOCK", "STATE", "MATCH", "EXPIRES", "BY", "APPROVED BY", "REASON");
        for (Block block : blocks) {
            long expiry = block.policy().expiresAtMillis();
            Author approved = block.approved();
            table.row(
                    block.id(),
                    BlockJson.state(block),
                    BlockJson.match(block).entrySet().stream()
                            .map(each -> each.getKey() + "=" + each.getValue())
                            .collect(Collectors.joining(",")),
                    expiry == 0 ? "never" : Text.time(expiry),
                    block.requested().name(),
                    approved == null ? null : approved.name(),
                    block.requested().reason());
        }
        return blocks.isEmpty() ? "No blocks." : table.toString();
    }

    public static String tokens(List<IssuedToken> tokens) {
        Table table = new Table("TOKEN", "ROLE", "SUBJECT", "CREATED", "BY");
        tokens.forEach(token -> table.row(
                token.identity().name(),
                Text.word(token.identity().role()),
                token.identity().subject(),
                Text.time(token.created().atMillis()),
                token.created().name()));
        return tokens.isEmpty() ? "No tokens." : table.toString();
    }

    public static String identity(Identity identity) {
        Table table = new Table("NAME", "ROLE", "SUBJECT");
        table.row(identity.name(), Text.word(identity.role()), identity.subject());
        return table.toString();
    }
}
