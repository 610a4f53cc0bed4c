package io.headgate.coordinator.rpc;

import io.headgate.model.access.Credential;
import io.headgate.model.access.Identity;
import io.headgate.model.access.TokenHash;
import io.headgate.tls.CertifiedName;
import org.apache.ratis.thirdparty.io.grpc.Metadata;

/** How a follower tells the leader what a forwarded call has shown. Only the Raft port may believe it. */
final class Vouching {
    private static final Metadata.Key<String> HEADER =
            Metadata.Key.of("headgate-credential", Metadata.ASCII_STRING_MARSHALLER);
    private static final String TRUSTED = "trusted";
    private static final String TOKEN = "token:";

    private Vouching() {}

    static Metadata headersFor(Credential credential) {
        Metadata headers = new Metadata();
        if (credential instanceof Credential.Trusted) {
            headers.put(HEADER, TRUSTED);
        } else if (credential instanceof Credential.Token token) {
            headers.put(HEADER, TOKEN + token.hash().hex());
        } else if (credential instanceof Credential.Certified certified) {
            headers.put(HEADER, CertifiedName.of(certified.identity()).uri());
        }
        return headers;
    }

    static Credential credentialIn(Metadata headers) {
        String text = String.valueOf(headers.get(HEADER));
        if (text.equals(TRUSTED)) {
            return new Credential.Trusted();
        }
        if (text.startsWith(TOKEN)) {
            return new Credential.Token(new TokenHash(text.substring(TOKEN.length())));
        }
        CertifiedName name = CertifiedName.parse(text);
        Identity identity = name == null ? null : name.identity();
        return identity == null ? new Credential.Missing() : new Credential.Certified(identity);
    }
}
