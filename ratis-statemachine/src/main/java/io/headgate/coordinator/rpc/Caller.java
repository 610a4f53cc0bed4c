package io.headgate.coordinator.rpc;

import io.headgate.coordinator.raft.RaftNode;
import io.headgate.coordinator.raft.Term;
import io.headgate.core.Ledger;
import io.headgate.model.access.Credential;
import io.headgate.model.access.Identity;
import io.headgate.model.access.Role;
import io.headgate.model.log.Author;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.policy.Policy;
import io.headgate.model.view.ApplyReport;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminException.Kind;
import io.headgate.protocol.AdminService;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;

/** One operator's call to the leader. Its credential is judged again in the very state that it reads or changes. */
final class Caller {
    private static final int MAX_ID_CHARS = 128;

    /** The roles that may make a kind of call. What an owner may change is for the ledger to say. */
    enum Right {
        IDENTIFY("any role", Role.values()),
        READ("the role viewer, owner or admin", Role.VIEWER, Role.OWNER, Role.ADMIN),
        EDIT("the role owner or admin", Role.OWNER, Role.ADMIN),
        ADMINISTER("the role admin", Role.ADMIN);

        private final String needs;

        @SuppressWarnings("ImmutableEnumChecker") // Set.of gives an immutable set.
        private final Set<Role> roles;

        Right(String needs, Role... roles) {
            this.needs = needs;
            this.roles = Set.of(roles);
        }
    }

    final RaftNode node;
    final Term term;
    final Identity identity;
    private final Credential credential;
    private final Right right;

    /** Refuses at once whoever lacks the right, so that they cost no commit. */
    Caller(RaftNode node, Term term, Credential credential, Right right) {
        this.node = node;
        this.term = term;
        this.credential = credential;
        this.right = right;
        this.identity = authorize(term.identify(credential), credential, right);
    }

    static Identity authorize(Optional<Identity> proved, Credential credential, Right right) {
        Identity identity = proved.orElseThrow(() -> new AdminException(
                Kind.UNAUTHENTICATED,
                credential instanceof Credential.Token
                        ? "the token is unknown, or has been revoked"
                        : "this needs a token or a certificate"));
        if (!right.roles.contains(identity.role())) {
            throw new AdminException(
                    Kind.FORBIDDEN,
                    identity.name() + " has the role " + identity.role().name().toLowerCase(Locale.ROOT)
                            + ", and this needs " + right.needs);
        }
        return identity;
    }

    /** An id is repeated in errors, so it must not be as long as a request. */
    static String checkedId(String id) {
        require(id.length() <= MAX_ID_CHARS, "an id has at most " + MAX_ID_CHARS + " characters");
        return id;
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AdminException(Kind.INVALID, otherwise);
        }
    }

    /** Stamps a change, and hides from its reason what the policies that it concerns hide. */
    Author author(String reason, Stream<Policy> concerned) {
        require(
                reason.length() <= Author.MAX_REASON_CHARS,
                "a reason has at most " + Author.MAX_REASON_CHARS + " characters");
        Author.Proof via = credential instanceof Credential.Token
                ? Author.Proof.TOKEN
                : credential instanceof Credential.Certified ? Author.Proof.CERTIFICATE : Author.Proof.TRUSTED_NETWORK;
        return new Author(identity.name(), via, term.redactor().reason(reason, concerned), System.currentTimeMillis());
    }

    <T> CompletableFuture<T> read(Function<Ledger, T> query) {
        return term.read(ledger -> {
            authorize(ledger.identify(credential), credential, right);
            return query.apply(ledger);
        });
    }

    CompletableFuture<AdminService.Nothing> change(Function<Ledger, Move> drafter) {
        return change(drafter, ledger -> new AdminService.Nothing());
    }

    <T> CompletableFuture<T> change(Function<Ledger, Move> drafter, Function<Ledger, T> answer) {
        return term.submit(ledger -> allowed(ledger, drafter.apply(ledger)), (ledger, outcome) -> {
            if (outcome instanceof Outcome.Refused refused) {
                throw failure(refused);
            }
            return answer.apply(ledger);
        });
    }

    /** Makes an apply or a rollback, or only says what it would do. */
    CompletableFuture<ApplyReport> changePolicies(Function<Ledger, Move> drafter, boolean dryRun) {
        if (dryRun) {
            return read(ledger -> ledger.preview(allowed(ledger, drafter.apply(ledger))));
        }
        AtomicReference<ApplyReport> report = new AtomicReference<>();
        return change(
                ledger -> {
                    Move move = drafter.apply(ledger);
                    report.set(ledger.preview(move));
                    return move;
                },
                ledger -> Objects.requireNonNull(report.get()));
    }

    private Move allowed(Ledger ledger, Move move) {
        Optional<Outcome.Refused> refusal =
                ledger.refusalOf(move, authorize(ledger.identify(credential), credential, right));
        if (refusal.isPresent()) {
            throw failure(refusal.get());
        }
        return move;
    }

    private static AdminException failure(Outcome.Refused refused) {
        Kind kind = switch (refused.cause()) {
            case UNKNOWN -> Kind.NOT_FOUND;
            case STALE_VERSION, NOT_NOW, REPEATED -> Kind.CONFLICT;
            case INVALID, FULL, OVERSUBSCRIBED -> Kind.INVALID;
            case FORBIDDEN -> Kind.FORBIDDEN;
            case STALE_EPOCH -> Kind.UNAVAILABLE;
        };
        return new AdminException(kind, refused.detail());
    }
}
