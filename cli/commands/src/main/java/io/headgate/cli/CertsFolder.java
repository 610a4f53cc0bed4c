package io.headgate.cli;

import io.headgate.certificates.Authority;
import io.headgate.certificates.Grantee;
import io.headgate.cli.output.Table;
import io.headgate.tls.CertifiedName;
import io.headgate.tls.TlsFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The folder of the certs commands: the authority in {@code ca}, and a folder for each name. */
final class CertsFolder {
    private static final String AUTHORITY = "ca";
    private static final List<String> LOOPBACK = List.of("localhost", "127.0.0.1", "::1");

    @Option(
            names = "--certs-dir",
            paramLabel = "DIR",
            defaultValue = "certs",
            description = "Where the authority and its certificates are kept. Default: ${DEFAULT-VALUE}.")
    private Path root;

    @Option(
            names = "--valid-for",
            paramLabel = "DURATION",
            defaultValue = "365d",
            description = "How long each certificate lasts. Default: ${DEFAULT-VALUE}.")
    private Duration lifetime;

    /** A server can also be reached over loopback, as a health check on its own machine does. */
    static Grantee grantee(CertifiedName name, List<String> hosts) {
        if (!name.isCoordinator() && !name.role().equals("agent")) {
            if (!hosts.isEmpty()) {
                throw new BadInputException("only a coordinator or an agent has hosts");
            }
            return new Grantee(name, hosts);
        }
        List<String> all = Stream.concat(hosts.stream().map(String::strip), LOOPBACK.stream())
                .distinct()
                .toList();
        return BadInputException.ifRefused("", () -> new Grantee(name, all));
    }

    Path authority() {
        return root.resolve(AUTHORITY);
    }

    /** Refuses, before anything is written, names whose folders are taken. */
    void checkNew(List<Grantee> grantees) {
        checkLifetime();
        Set<String> taken = new HashSet<>(Set.of(AUTHORITY));
        for (Grantee grantee : grantees) {
            String name = grantee.name().name();
            if (!taken.add(name.toLowerCase(Locale.ROOT))) {
                throw new BadInputException("the name " + name + " would be used twice in " + root);
            }
            if (Files.exists(root.resolve(name))) {
                throw new BadInputException(root.resolve(name)
                        + " exists already; 'headgate certs renew' renews a certificate, and 'issue' adds one");
            }
        }
    }

    Grantee existing(String name) {
        checkLifetime();
        Grantee grantee = Grantee.of(root.resolve(name).resolve(TlsFiles.CERTIFICATE));
        if (!grantee.name().name().equals(name)) {
            throw new BadInputException(root.resolve(name) + " holds the certificate of "
                    + grantee.name().name());
        }
        return grantee;
    }

    Table issue(Authority authority, List<Grantee> grantees) {
        Table issued = new Table("FOLDER", "ROLE", "SUBJECT", "EXPIRES", "HOSTS");
        for (Grantee grantee : grantees) {
            CertifiedName name = grantee.name();
            Path folder = root.resolve(name.name());
            Instant expiry = authority.issue(grantee, lifetime, folder).truncatedTo(ChronoUnit.SECONDS);
            issued.row(folder, name.role(), name.subject(), expiry, String.join(",", grantee.hosts()));
        }
        return issued;
    }

    private void checkLifetime() {
        if (lifetime.compareTo(Duration.ofMinutes(1)) < 0 || lifetime.compareTo(Authority.LIFETIME) > 0) {
            throw new BadInputException("--valid-for must be from 1m to " + Authority.LIFETIME.toDays() + "d");
        }
    }
}
