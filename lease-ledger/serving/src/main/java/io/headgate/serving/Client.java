package io.headgate.serving;

import io.headgate.model.access.Credential;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;

/** Who is at the other end of one connection. The connection's event loop owns it. */
final class Client {
    private String lastHeader = "";
    private Credential lastToken = new Credential.Missing();

    Credential credential(HttpRequest request) {
        String header = request.headers().get(HttpHeaderNames.AUTHORIZATION);
        if (header == null) {
            return new Credential.Trusted();
        }
        if (!header.equals(lastHeader)) {
            lastToken = Credentials.ofHeader(header);
            lastHeader = header;
        }
        return lastToken;
    }
}
