package io.headgate.cli;

import io.headgate.tls.Tls;
import io.headgate.tls.TlsFiles;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The certificates of a server or a client. */
final class TlsOptions {
    @Option(
            names = "--tls-dir",
            paramLabel = "DIR",
            description = "A folder with ca.crt, tls.crt and tls.key, as 'headgate certs' writes it.")
    private @Nullable Path folder;

    @Option(names = "--ca", paramLabel = "FILE", description = "The authorities to trust, in place of ca.crt.")
    private @Nullable Path ca;

    @Option(names = "--tls-cert", paramLabel = "FILE", description = "The certificate to show, in place of tls.crt.")
    private @Nullable Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, in place of tls.key.")
    private @Nullable Path key;

    /** Null if no option asks for TLS. */
    @Nullable
    Tls load() {
        Path authorities = orInFolder(ca, TlsFiles.CA);
        if (authorities == null) {
            if (certificate != null || key != null) {
                throw new BadInputException("--tls-cert and --tls-key need --ca");
            }
            return null;
        }
        return new Tls(BadInputException.ifRefused(
                "--tls-cert, --tls-key: ",
                () -> new TlsFiles(
                        authorities, orInFolder(certificate, TlsFiles.CERTIFICATE), orInFolder(key, TlsFiles.KEY))));
    }

    private @Nullable Path orInFolder(@Nullable Path given, String name) {
        return given != null || folder == null ? given : folder.resolve(name);
    }
}
