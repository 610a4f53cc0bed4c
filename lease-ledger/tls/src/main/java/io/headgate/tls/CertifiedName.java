package io.headgate.tls;

import io.headgate.model.access.Identity;
import io.headgate.model.access.Role;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whom a certificate names, in its one alternative name of the form {@code headgate://ROLE/NAME[/SUBJECT]}.
 *
 * @param role {@link #COORDINATOR}, or a {@link Role} in lower case
 * @param subject as in {@link Identity}
 */
public record CertifiedName(String role, String name, String subject) {
    public static final String COORDINATOR = "coordinator";

    private static final String SCHEME = "headgate://";
    private static final Pattern URI = Pattern.compile(SCHEME + "([^/]+)/([^/]+)(?:/([^/]+))?");
    private static final Pattern WORD = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._@-]{0,62}");
    private static final Integer URI_TAG = 6;
    private static final List<String> ROLES = Stream.concat(
                    Stream.of(COORDINATOR), Stream.of(Role.values()).map(CertifiedName::word))
            .toList();

    public CertifiedName {
        if (!ROLES.contains(role)) {
            throw new IllegalArgumentException("the role is one of " + String.join(", ", ROLES));
        }
        boolean needsSubject = role.equals(word(Role.AGENT)) || role.equals(word(Role.OWNER));
        if (needsSubject == subject.isEmpty()) {
            throw new IllegalArgumentException(
                    "an agent needs its region as the subject, an owner needs the owner's name, and no other role has one");
        }
        if (!WORD.matcher(name).matches()
                || (needsSubject && !WORD.matcher(subject).matches())) {
            throw new IllegalArgumentException(
                    "a name or subject has 1 to 63 letters, digits or . _ @ - and starts with a letter or digit");
        }
    }

    public static CertifiedName coordinator(String id) {
        return new CertifiedName(COORDINATOR, id, "");
    }

    public static CertifiedName of(Identity identity) {
        return new CertifiedName(word(identity.role()), identity.name(), identity.subject());
    }

    /** Null unless the certificate has exactly one such name, and it is well formed. */
    public static @Nullable CertifiedName in(X509Certificate certificate) {
        try {
            Collection<List<?>> names = Objects.requireNonNullElse(certificate.getSubjectAlternativeNames(), List.of());
            List<String> uris = names.stream()
                    .filter(name -> URI_TAG.equals(name.get(0)))
                    .map(name -> String.valueOf(name.get(1)))
                    .filter(uri -> uri.startsWith(SCHEME))
                    .toList();
            return uris.size() == 1 ? parse(uris.get(0)) : null;
        } catch (CertificateParsingException e) {
            return null;
        }
    }

    /** Null unless the text is well formed. */
    public static @Nullable CertifiedName parse(String uri) {
        Matcher parts = URI.matcher(uri);
        try {
            return parts.matches()
                    ? new CertifiedName(parts.group(1), parts.group(2), Objects.requireNonNullElse(parts.group(3), ""))
                    : null;
        } catch (IllegalArgumentException e) {
            return null;
        }
    }

    public boolean isCoordinator() {
        return role.equals(COORDINATOR);
    }

    /** Null for a coordinator, whose certificate is good for Raft and nothing else. */
    public @Nullable Identity identity() {
        return isCoordinator() ? null : new Identity(name, Role.valueOf(role.toUpperCase(Locale.ROOT)), subject);
    }

    public String uri() {
        return SCHEME + role + "/" + name + (subject.isEmpty() ? "" : "/" + subject);
    }

    private static String word(Role role) {
        return role.name().toLowerCase(Locale.ROOT);
    }
}
