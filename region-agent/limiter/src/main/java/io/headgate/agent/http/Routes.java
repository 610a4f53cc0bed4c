package io.headgate.agent.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives every spelling of a path one route, so that none of them escapes a policy on it. */
public final class Routes {
    private static final Pattern PATH = Pattern.compile("(?:[A-Za-z][A-Za-z0-9+.-]*+://[^/?#]*+)?+([^?]*+)");
    private static final Pattern SEPARATOR = Pattern.compile("[/\\\\]");

    /** Servers disagree on whether these end a parameter. */
    private static final Pattern ESCAPED_SEPARATOR = Pattern.compile("\\\\|%2F|%5C", Pattern.CASE_INSENSITIVE);

    private Routes() {}

    /**
     * The path of a request target, decoded once, with no query, parameters, single dots or repeated slashes. Letter
     * case and a final slash are kept.
     *
     * @throws IllegalArgumentException if servers could take it for different paths. The message does not quote it
     */
    public static String of(String target) {
        Matcher found = PATH.matcher(target);
        String path = found.lookingAt() ? found.group(1) : "";
        List<String> kept = new ArrayList<>();

        boolean endsInSlash = false;
        for (String whole : SEPARATOR.split(decoded(path), -1)) {
            int parameters = whole.indexOf(';');
            String segment = parameters < 0 ? whole : whole.substring(0, parameters);
            endsInSlash = segment.isEmpty() || segment.equals(".") || segment.equals("..");
            if (!endsInSlash) {
                kept.add(segment);
            } else if (segment.equals("..")) {
                // Some servers route it as written, so it could pass for a path that is exempt.
                throw new IllegalArgumentException("the path is ambiguous: it has a '..' segment");
            }
        }
        if (path.contains("#")) {
            throw new IllegalArgumentException("the path is ambiguous: it has a '#'");
        }
        if (path.contains(";") && ESCAPED_SEPARATOR.matcher(path).find()) {
            throw new IllegalArgumentException(
                    "the path is ambiguous: it has ';' as well as a backslash or an encoded slash");
        }
        return "/" + String.join("/", kept) + (endsInSlash && !kept.isEmpty() ? "/" : "");
    }

    private static String decoded(String path) {
        String decoded;
        try {
            // In a path, a plus is a plus.
            decoded = URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("a % in the path needs two hexadecimal digits");
        }
        if (decoded.chars().anyMatch(c -> c < ' ')) {
            throw new IllegalArgumentException("the path has a control character");
        }
        return decoded;
    }
}
