package io.headgate.model.access;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** The SHA-256 of a bearer token, in hexadecimal. Tokens are long and random, so it needs no salt. */
public record TokenHash(String hex) {
    private static final int TOKEN_BYTES = 32;
    private static final Pattern FORM = Pattern.compile("hg_[A-Za-z0-9_-]{43}");

    /** A new bearer token. Its prefix lets secret scanners find one. */
    public static String newToken() {
        byte[] random = new byte[TOKEN_BYTES];
        new SecureRandom().nextBytes(random);
        return "hg_" + Base64.getUrlEncoder().withoutPadding().encodeToString(random);
    }

    public static boolean looksLikeToken(String text) {
        return FORM.matcher(text).matches();
    }

    public static TokenHash of(String token) {
        try {
            return new TokenHash(HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(token.getBytes(StandardCharsets.UTF_8))));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
