package io.headgate.tls;

import io.headgate.model.StartupException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A token that a client shows. Neither its text form nor its errors hold the secret. */
public final class BearerToken {
    private static final Pattern FORM = Pattern.compile("[!-~]{1,512}");

    private final Supplier<String> secret;

    private BearerToken(Supplier<String> secret) {
        this.secret = secret;
    }

    /** Throws {@link StartupException} if the text cannot be a token. */
    public static BearerToken of(String text) {
        String secret = checked(text, "the token");
        return new BearerToken(() -> secret);
    }

    /** The file is read again when it changes. Throws {@link StartupException} if it holds no token now. */
    public static BearerToken in(Path file) {
        return new BearerToken(
                new Reloading<>(List.of(file), files -> checked(files.get(0).text(), file.toString())));
    }

    /** The value of an Authorization header. */
    public String header() {
        return "Bearer " + secret.get();
    }

    private static String checked(String text, String source) {
        if (!FORM.matcher(text.strip()).matches()) {
            throw new StartupException(source + " is not one word, as 'headgate token create' prints it");
        }
        return text.strip();
    }
}
