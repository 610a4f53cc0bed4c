package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

class UsageTest {

    static Stream<CommandSpec> commands() {
        return withSubcommands(new CommandLine(new HeadgateCommand(InputStream.nullInputStream())));
    }

    private static Stream<CommandSpec> withSubcommands(CommandLine command) {
        return Stream.concat(
                Stream.of(command.getCommandSpec()),
                command.getSubcommands().values().stream().flatMap(UsageTest::withSubcommands));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandHasHelpWithAnExample(CommandSpec command) {
        String[] args = (command.qualifiedName() + " --help")
                .substring("headgate ".length())
                .split(" ");

        assertThat(Run.of(args).succeeded().out()).contains("Example:\n  " + command.qualifiedName());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            policy                                     | Usage: headgate policy
            polcy list                                 | Did you mean: headgate policy
            policy lst                                 | Unknown command: 'lst'
            policy get a b                             | Unexpected argument: 'b'
            agent --region u/s --http 127.0.0.1:0      | a region has 1 to 63 letters
            policy apply                               | Missing required option: '--file=FILE'
            policy validate -f no-such.yaml            | no-such.yaml: no such file
            policy validate -f .                       | .: cannot be read
            policy list -o xml                         | Invalid value for option '--output'
            policy list --coordinators localhost       | 'localhost' is not HOST:PORT
            policy list --coordinators ,               | --coordinators needs the host and port
            policy list --timeout 5                    | '5' needs a unit
            policy list --timeout 0                    | --timeout must be from 1ms to 1h
            ledger show --key acme                     | --key needs a policy
            ledger show --max-accounts 0               | --max-accounts must be from 1
            agent --region us --max-tracked-keys 0     | --max-tracked-keys must be at least 1
            agent --region us --forward-auth-headers tenant | 'tenant' is not ATTRIBUTE=HEADER
            agent --region us --forward-auth-headers tenant=A,tenant_id=B | two headers are named for tenant
            agent --region us --forward-auth-headers tenant=A:B | 'A:B' cannot be the name of a header
            agent --region us --forward-auth-headers global=A | 'global' is reserved
            agent --region us --rate-limit-headers draft | did you mean draft-10?
            dev --trusted-proxies lb.example | 'lb.example': not an IPv4 or IPv6 address
            dev --agent-http 127.0.0.1:65536           | is not from 0 to 65535
            coordinator --id a --data-dir d --peers a  | 'a' is not ID=HOST:PORT
            coordinator --id a --data-dir d --peers a=127.0.0.1:1,a=127.0.0.1:2 | --peers names a twice
            """)
    void badUsageGetsAMessageAndExitCode2(String args, String message) {
        Run run = Run.of(args.split(" "));

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains(message).doesNotContain("Exception");
        assertThat(run.out()).isEmpty();
    }

    @Test
    void optionsComeFromVariablesUnlessTheCommandLineGivesThem() {
        Map<String, String> variables =
                Map.of("HEADGATE_FILE", "-", "HEADGATE_OUTPUT", "json", "HEADGATE_VERSION", "true");

        assertThat(Run.with(variables, Run.POLICY, "policy", "validate").json("policies", 0, "id"))
                .isEqualTo("api");
        assertThat(Run.with(variables, Run.POLICY, "policy", "validate", "-o", "text")
                        .out())
                .isEqualTo("POLICY  WORST-CASE OVERSHOOT\napi     none\n1 policy is valid.\n");
    }

    @Test
    void aBadVariableIsNamed() {
        Run run = Run.with(Map.of("HEADGATE_COORDINATORS", "nonsense"), "", "policy", "list");

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains("'nonsense' is not HOST:PORT", "HEADGATE_COORDINATORS");
    }

    @Test
    void aMisspeltFieldIsOneLineWithItsPlaceAndTheLikelyField(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("p.yaml"), Run.POLICY.replace("capacity", "capcity"));

        assertThat(Run.of("policy", "validate", "-f", file.toString()))
                .isEqualTo(new Run(
                        2,
                        "",
                        "headgate: " + file + ":5: burst_capcity: unknown field; did you mean burst_capacity?\n"));
    }

    @Test
    void validateWarnsOfAReplacedPolicyThatIsNotInTheFile() {
        Run run = Run.with(Map.of(), Run.POLICY + "    replaces: old", "policy", "validate", "-f", "-");

        assertThat(run.succeeded().err())
                .startsWith("headgate: warning: standard input:6: replaces: old is not in this file");
    }

    @Test
    void controlCharactersInAMessageAreEscaped() {
        Run run = Run.with(Map.of(), Run.POLICY + "    \"\\e[2J\": 1", "policy", "validate", "-f", "-");

        assertThat(run.err()).contains("\\u001b[2J: unknown field").doesNotContain("\033");
    }
}
