package io.headgate.serving;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.NetUtil;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a page in someone's browser from using their place on the network, or their client certificate.
 *
 * <p>A browser names the page in Origin on everything but a GET, whose answer another site cannot read. A site can
 * point its own name at us and so pass for our origin, but Host then gives it away. And a POST that needs no
 * permission from us has no content type, or that of a form.
 */
final class WebPages implements Gate {
    private static final Pattern AROUND_THE_HOST = Pattern.compile("^\\[|]?(:[0-9]*)?$");
    private static final String CURL_DEFAULT = "application/x-www-form-urlencoded";
    private static final Set<String> FORM_TYPES = Set.of(CURL_DEFAULT, "multipart/form-data", "text/plain");

    private static final Response OTHER_ORIGIN = Problem.of(
            HttpResponseStatus.FORBIDDEN, "requests from web pages are refused, and this one has an Origin header");
    private static final Response OTHER_HOST = Problem.of(
            HttpResponseStatus.FORBIDDEN,
            "a listener on loopback that asks for no credentials needs localhost or an IP address in the Host header");
    private static final Response FORM = Problem.of(
            HttpResponseStatus.UNSUPPORTED_MEDIA_TYPE,
            "a web form could have sent this body; give the header 'Content-Type: application/json'");

    private final String ownHost;
    private final boolean secured;
    private final boolean checksHost;
    private final boolean takesAnyContentType;

    WebPages(Port port, boolean takesAnyContentType) {
        this.ownHost = port.address().host();
        this.secured = port.tls() != null;
        this.checksHost = !secured && port.address().isLoopback();
        this.takesAnyContentType = takesAnyContentType;
    }

    @Override
    public @Nullable Response refusal(Call call) {
        HttpHeaders headers = call.request().headers();
        String origin = call.isRelayed() ? null : headers.get(HttpHeaderNames.ORIGIN);
        if (origin == null
                && !call.isRelayed()
                && takesAnyContentType
                && call.request().method().equals(HttpMethod.POST)) {
            return null;
        }
        String host = headers.get(HttpHeaderNames.HOST);
        if (origin != null && !isOwnPage(origin, host)) {
            return OTHER_ORIGIN;
        }
        if (checksHost && host != null && !cannotBeRebound(host)) {
            return OTHER_HOST;
        }
        return !takesAnyContentType && isForm(call) ? FORM : null;
    }

    private boolean isOwnPage(String origin, @Nullable String host) {
        if (host == null) {
            return false;
        }
        return secured
                ? origin.equalsIgnoreCase("https://" + host)
                : origin.equalsIgnoreCase("http://" + host) && cannotBeRebound(host);
    }

    private boolean cannotBeRebound(String hostAndPort) {
        String host = AROUND_THE_HOST.matcher(hostAndPort).replaceAll("");
        return host.equalsIgnoreCase("localhost")
                || host.equalsIgnoreCase(ownHost)
                || NetUtil.isValidIpV4Address(host)
                || NetUtil.isValidIpV6Address(host);
    }

    private static boolean isForm(Call call) {
        boolean post = call.request().method().equals(HttpMethod.POST);
        String given = call.request().headers().get(HttpHeaderNames.CONTENT_TYPE, "");
        if (given.isEmpty()) {
            return post && call.body().isReadable();
        }
        String type = String.valueOf(HttpUtil.getMimeType(given)).strip().toLowerCase(Locale.ROOT);
        // No form can send a PUT, and curl -X PUT -d should work.
        return FORM_TYPES.contains(type) && (post || !type.equals(CURL_DEFAULT));
    }
}
