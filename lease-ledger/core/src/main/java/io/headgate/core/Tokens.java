package io.headgate.core;

import io.headgate.model.access.Identity;
import io.headgate.model.access.Role;
import io.headgate.model.access.TokenHash;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.AuditRecord.Operation;
import io.headgate.model.log.Author;
import io.headgate.model.log.IssuedToken;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Outcome.Refused;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Policy;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Event;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The bearer tokens, by hash. A revoked one is only in the audit log. */
final class Tokens {
    static final int MAX_TOKENS = 10_000;
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._@-]{0,63}");
    private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");
    private static final Set<String> RESERVED_NAMES = Set.of(Identity.ANONYMOUS.name(), Author.NONE.name());

    final NavigableMap<String, Row.TokenRow> byName = new TreeMap<>();
    private final Map<TokenHash, Identity> byHash = new HashMap<>();
    private final Tables tables;

    Tokens(Tables tables) {
        this.tables = tables;
    }

    Optional<Identity> identityOf(TokenHash hash) {
        return Optional.ofNullable(byHash.get(hash));
    }

    List<TokenHash> callers() {
        return byName.values().stream()
                .filter(row -> row.token().identity().role() == Role.CALLER)
                .map(Row.TokenRow::hash)
                .toList();
    }

    @Nullable
    Refused refusalOf(Move.CreateToken move) {
        Identity identity = move.identity();
        String fault = HASH.matcher(move.hash().hex()).matches() ? faultOf(identity) : "the hash is not a SHA-256";
        if (fault != null) {
            return new Refused(Cause.INVALID, fault);
        } else if (identity.equals(byHash.get(move.hash()))) {
            return null;
        } else if (byName.containsKey(identity.name()) || byHash.containsKey(move.hash())) {
            return new Refused(
                    Cause.REPEATED,
                    "there is a token named '" + identity.name() + "' already; revoke it, or choose another name");
        }
        return byName.size() >= MAX_TOKENS
                ? new Refused(Cause.FULL, "a cluster holds at most " + MAX_TOKENS + " tokens")
                : null;
    }

    /** It does not repeat the name, which may be the token itself given by mistake. */
    @Nullable
    Refused refusalOf(Move.RevokeToken move) {
        return byName.containsKey(move.name()) ? null : new Refused(Cause.UNKNOWN, "there is no token with that name");
    }

    void create(Move.CreateToken move) {
        if (!byHash.containsKey(move.hash())) {
            Row.TokenRow row = new Row.TokenRow(move.hash(), new IssuedToken(move.identity(), move.author()));
            restore(row);
            tables.rows.put(row);
            announce(
                    move.identity(),
                    new Event.CallersChanged(List.of(row.hash()), List.of()),
                    Operation.TOKEN_CREATE,
                    move.author());
        }
    }

    void revoke(Move.RevokeToken move) {
        Row.TokenRow row = Objects.requireNonNull(byName.remove(move.name()));
        byHash.remove(row.hash());
        tables.rows.delete(row);
        announce(
                row.token().identity(),
                new Event.CallersChanged(List.of(), List.of(row.hash())),
                Operation.TOKEN_REVOKE,
                move.author());
    }

    void restore(Row.TokenRow row) {
        byName.put(row.token().identity().name(), row);
        byHash.put(row.hash(), row.token().identity());
    }

    private void announce(Identity identity, Event ifCaller, Operation operation, Author author) {
        if (identity.role() == Role.CALLER) {
            tables.tellAll(ifCaller);
        }
        String role = "role " + identity.role().name().toLowerCase(Locale.ROOT);
        String note = identity.subject().isEmpty() ? role : role + " for " + identity.subject();
        tables.audit.add(operation, author, List.of(new AuditRecord.Item(identity.name(), null, null, note)));
    }

    private static @Nullable String faultOf(Identity identity) {
        String subject = identity.subject();
        if (!NAME.matcher(identity.name()).matches()) {
            return "name: it has 1 to 64 letters, digits or . _ @ - and starts with a letter or digit";
        } else if (RESERVED_NAMES.contains(identity.name())) {
            return "name: the audit log uses '" + identity.name() + "' itself";
        } else if (identity.role() == Role.OWNER) {
            return subject.isEmpty() || subject.length() > Policy.MAX_OWNER_CHARS
                    ? "subject: an owner's token needs the owner that its policies name, in at most "
                            + Policy.MAX_OWNER_CHARS + " characters"
                    : null;
        } else if (identity.role() == Role.AGENT) {
            try {
                AgentMessage.Hello.checkNames(subject, "");
                return null;
            } catch (IllegalArgumentException e) {
                return "subject: an agent's token needs its region, and " + e.getMessage();
            }
        }
        return subject.isEmpty() ? null : "subject: only the token of an owner or an agent has one";
    }
}
