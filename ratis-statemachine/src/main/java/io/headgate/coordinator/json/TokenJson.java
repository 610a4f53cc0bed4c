package io.headgate.coordinator.json;

import io.headgate.model.access.Identity;
import io.headgate.model.log.IssuedToken;
import io.headgate.model.view.Page;
import java.util.Map;

/** Tokens and identities. */
public final class TokenJson {
    private TokenJson() {}

    public static Map<String, Object> page(Page<IssuedToken> page) {
        return Json.page(
                "tokens",
                page,
                token -> withIdentity(token.identity())
                        .with("created", AuditJson.author(token.created()))
                        .fields());
    }

    public static Map<String, Object> identity(Identity identity) {
        return withIdentity(identity).fields();
    }

    public static Map<String, Object> created(Identity identity, String token) {
        return withIdentity(identity).with("token", token).fields();
    }

    public static Map<String, Object> revoked(String name) {
        return Map.of("revoked", name);
    }

    private static Json withIdentity(Identity identity) {
        return Json.object()
                .with("name", identity.name())
                .with("role", Json.word(identity.role()))
                .with("subject", identity.subject().isEmpty() ? null : identity.subject());
    }
}
