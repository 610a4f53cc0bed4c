package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulateCommandTest {
    private static final Path EXAMPLES = Path.of("../../docs/examples");

    @TempDir
    Path folder;

    private String file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }

    private String path(String name) {
        return folder.resolve(name).toString();
    }

    private static Run simulate(String policy, String... args) {
        return Run.with(
                Map.of(),
                policy,
                Stream.concat(Stream.of("simulate", "--policies", "-"), Stream.of(args))
                        .toArray(String[]::new));
    }

    private static double number(Run run, Object... path) {
        return ((Number) run.json(path)).doubleValue();
    }

    @ParameterizedTest
    @CsvSource({"traffic-shift, 0", "partition, 1", "coordinator-failure, 2"})
    void eachExampleKeepsTheCeilingAndBeatsAStaticSplit(String name, int faults) throws IOException {
        Run run = simulate(
                        Files.readString(EXAMPLES.resolve("policies.yaml")),
                        "--scenario",
                        EXAMPLES.resolve(name + ".yaml").toString(),
                        "-o",
                        "json")
                .succeeded();

        assertThat(run.err()).isEmpty();
        assertThat(number(run, "max_overshoot")).isZero();
        assertThat(number(run, "admitted_cost"))
                .isGreaterThan(number(run, "baselines", "static_split", "admitted_cost"))
                .isLessThanOrEqualTo(number(run, "ideal_admitted_cost"));
        assertThat(number(run, "waited_fraction")).isBetween(0.0, 0.05);
        assertThat(number(run, "ledger_moves")).isPositive();
        assertThat((List<?>) run.json("faults")).hasSize(faults);
    }

    @Test
    void decisionsAreInTheTracesOrderWithTimesFromTheFirstRequest() throws IOException {
        String trace = "At,region,tenant,Tokens\n102.5,eu,acme,6001\n100,us,acme,5000\n100.05,ap,,1\n101,EU,acme,1\n";
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve("t.csv.gz")))) {
            out.write(trace.getBytes(StandardCharsets.UTF_8));
        }

        simulate(
                        Run.POLICY,
                        "--trace",
                        path("t.csv.gz"),
                        "--column",
                        "time=At",
                        "--column",
                        "cost=Tokens",
                        "--decisions",
                        path("d.csv"),
                        "--fault",
                        "crash:eu@500ms")
                .succeeded();

        List<String> rows = Files.readAllLines(folder.resolve("d.csv"));
        assertThat(rows)
                .hasSize(5)
                .startsWith(
                        "arrived_s,decided_s,region,cost,allowed,waited_ms,policy_id,reason",
                        "2.5,2.5,eu,6001,false,0,api,cost_exceeds_burst")
                .endsWith("0.05,0.05,ap,1,true,0,,no_policy", "1,1,eu,1,false,0,,not_ready");
        String[] waited = rows.get(2).split(",", -1);
        assertThat(rows.get(2)).startsWith("0,").contains(",us,5000,true,");
        assertThat(new BigDecimal(waited[5]))
                .isPositive()
                .isEqualByComparingTo(new BigDecimal(waited[1]).movePointRight(3));
    }

    @Test
    void aKeyStaysTextInTheTerminalAndTheReport() throws IOException {
        String trace = file("t.csv", "time,tenant,cost\n0,<script>%s\033[2J,7000\n20,other,1\n");

        Run run = simulate(Run.POLICY, "--trace", trace, "--report", path("r.html"), "--fault", "partition:eu@5s+2s")
                .succeeded();

        assertThat(run.out())
                .contains("<script>%s\\u001b[2J", "The ceiling held")
                .doesNotContain("\033");
        assertThat(Files.readString(folder.resolve("r.html")))
                .contains("&lt;script&gt;%s\\u001b[2J", "<svg", "Shares of the rate", "partition:eu@5s+2s")
                .doesNotContain("<script", "://", "NaN", "Infinity");
    }

    @Test
    void optionsWinOverTheScenarioAndFaultsAreAdded() throws IOException {
        String scenario = file("s.yaml", """
                {duration: 5s, regions: [a, b], agents_per_region: 2, rtt: 10ms, faults: [kill-leader@3s],
                 traffic: [{rate: 9/s, keys: {tenant: 2}}]}
                """);

        Run run = simulate(Run.POLICY, "--scenario", scenario, "--rtt", "20ms", "--fault", "crash:b@1s", "-o", "json");

        assertThat(List.of(
                        run.json("rtt_ms"),
                        run.json("agents_per_region"),
                        run.json("regions", 1, "region"),
                        run.json("faults", 0, "fault"),
                        run.json("faults", 1, "fault")))
                .containsExactly(20, 2, "b", "crash:b@1s", "kill-leader@3s");
    }

    @Test
    void aRunThatTestedNothingSaysSo() throws IOException {
        Run run = simulate(
                Run.POLICY, "--trace", file("t.csv", "time,customer\n0,a\n1,a\n"), "--fault", "kill-leader@9s");

        assertThat(run.succeeded().err())
                .contains("the fault kill-leader@9s comes after the traffic has ended")
                .contains("the policy api applies to no request: none has tenant; try --column tenant=NAME");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            --seed 1                               | give either --trace FILE or --scenario FILE
            --trace GOOD --scenario GOOD           | give either --trace FILE or --scenario FILE
            --scenario GOOD --column time=t        | are for a --trace
            --trace -                              | only one file can come from standard input
            --trace no-such.csv                    | no-such.csv: no such file
            --trace BAD                            | bad.csv:3: time: 'x'
            --trace GOOD --column time             | is not FIELD=NAME
            --trace GOOD --regions us,ap           | the traffic names the region eu, but the regions are us, ap
            --trace GOOD --regions eu,EU           | the region EU is named twice
            --trace GOOD --agents-per-region 0     | must be from 1 to 333
            --trace GOOD --rtt 3s                  | the round trip must be at most 2s
            --trace GOOD --sticky ip               | no request has ip
            --trace GOOD --fault crash:sa@1s       | names the region sa
            --trace GOOD --fault crash@1s          | crash needs a region
            --trace GOOD --fault crash:eu@1        | '1' needs a unit
            --trace GOOD --fault crash:eu          | is not a fault
            --trace GOOD --report GOOD             | it would be overwritten
            --trace GOOD --report no-such/r.html   | there is no folder
            """)
    void badInputGetsOneLineAndLeavesFilesAlone(String args, String message) throws IOException {
        Map<String, String> files = Map.of(
                "GOOD", file("good.csv", "time,region,tenant\n0,eu,a\n"), "BAD", file("bad.csv", "time\n1\nx\n"));
        String earlier = file("d.csv", "earlier");

        Run run = simulate(
                Run.POLICY,
                Stream.concat(Stream.of("--decisions", earlier), Stream.of(args.split(" ")))
                        .map(word -> files.getOrDefault(word, word))
                        .toArray(String[]::new));

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains(message).hasLineCount(1);
        assertThat(run.out()).isEmpty();
        assertThat(Path.of(earlier)).hasContent("earlier");
    }
}
