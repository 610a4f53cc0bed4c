package io.headgate.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.workload.Client;
import io.headgate.chaos.workload.Plan;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Credentials, user ids and addresses that reach the cluster in every way they can, and a search for them. */
final class Secrets {
    private static final long BURST = 6;
    private static final String IPV6 = "2001:db8:5ec2:e7a1:b2c3:d4e5:f607:1829";

    private static final List<Secret> ALL = List.of(
            sent("credential", "sk-sent-7Hq2xLw9"),
            sent("user", "user-sent-Zp41mRt6"),
            sent("ip", "203.0.113.187"),
            asKey("credential", "sk-key-Vb83nKd5"),
            asKey("user", "user-key-Jc67yFs2"),
            asKey("ip", IPV6),
            inMatch("credential", "sk-match-Qe19uGh4"),
            inMatch("user", "user-match-Xa58oTn3"),
            inMatch("ip", "198.51.100.243"));

    private record Secret(Plan plan, String value) {}

    private Secrets() {}

    static List<Plan> plans() {
        return ALL.stream().map(Secret::plan).toList();
    }

    /** Spends each value's whole burst, so that it needs an account in the ledger, then gets it refused. */
    static void send(Client client) {
        for (Secret secret : ALL) {
            Call whole = client.call("us", secret.plan().ask(secret.value(), BURST));
            Call more = client.call("eu", secret.plan().ask(secret.value(), BURST));
            Call malformed = client.call("ap", secret.plan().ask(secret.value(), -1));

            assertThat(List.of(whole.status(), more.status(), malformed.status()))
                    .as("%s, %s, %s", whole, more, malformed)
                    .containsExactly(200, 429, 400);
        }
    }

    /** Searches every data folder, log, command output, saved answer and saved metrics page of a stopped cluster. */
    static void assertNoneIsKept(Cluster cluster, List<String> furtherValues) throws IOException {
        List<String> values = new ArrayList<>(ALL.stream().map(Secret::value).toList());
        values.addAll(furtherValues);
        values.add(new String(InetAddress.getByName(IPV6).getAddress(), StandardCharsets.ISO_8859_1));
        List<Path> folders = new ArrayList<>(
                cluster.members().stream().map(cluster::dataFolder).toList());
        folders.add(cluster.logs());
        for (Path folder : folders) {
            // The search must be able to read this format, or finding nothing would prove nothing.
            for (String kept : List.of(ALL.get(0).plan().id(), ControlPlaneSecrets.REASON)) {
                assertThat(find(folder, List.of(kept)))
                        .as("%s in %s", kept, folder)
                        .isNotEmpty();
            }
            assertThat(find(folder, values)).isEmpty();
        }
    }

    private static List<String> find(Path folder, List<String> values) throws IOException {
        List<String> found = new ArrayList<>();
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                String bytes = Files.readString(file, StandardCharsets.ISO_8859_1);
                values.stream().filter(bytes::contains).forEach(value -> found.add(value + " in " + file));
            }
        }
        return found;
    }

    private static Secret sent(String scope, String value) {
        return new Secret(plan("every-", scope), value);
    }

    private static Secret asKey(String scope, String value) {
        return new Secret(plan("one-", scope).with("key", value), value);
    }

    private static Secret inMatch(String scope, String value) {
        return new Secret(plan("matching-", scope).matching(scope, value), value);
    }

    private static Plan plan(String prefix, String scope) {
        return new Plan(prefix + scope, scope, 1, BURST).with("max_wait", "5s");
    }
}
