package io.headgate.simulator.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.simulator.traffic.Arrival;
import io.headgate.simulator.traffic.InputException;
import io.headgate.simulator.traffic.Regions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TraceTest {
    private static final Set<String> ATTRIBUTES = Set.of("tenant", "ip", "plan", "route", "user");
    private static final String CSV = """
            time,region,tenant_id,cost,plan
            11.5,eu,acme,3,paid
            10,,"b, c",,
            """;
    private static final List<Arrival> MEANT = List.of(
            new Arrival(1, 0, null, 1, Map.of("tenant", "b, c")),
            new Arrival(0, 1_500_000_000, "eu", 3, Map.of("tenant", "acme", "plan", "paid")));

    private static Trace open(byte[] bytes, Map<String, String> columns, TimeUnit unit) throws IOException {
        return Trace.read("t", new ByteArrayInputStream(bytes), new TraceOptions(ATTRIBUTES, columns, unit));
    }

    private static List<Arrival> arrivals(Trace opened) {
        try (Trace trace = opened) {
            List<Arrival> arrivals = new ArrayList<>();
            trace.arrivals(0).forEachRemaining(arrivals::add);
            return arrivals;
        }
    }

    private static List<Arrival> read(String text, Map<String, String> columns) throws IOException {
        return arrivals(open(text.getBytes(StandardCharsets.UTF_8), columns, TimeUnit.SECONDS));
    }

    static Stream<String> spellings() {
        return Stream.of(
                CSV,
                "\uFEFF" + CSV.replace("\n", "\r\n"),
                "\n \n" + CSV.replace("paid\n", "paid\n\n,,,,\n").stripTrailing(),
                "sep=;\nTime;REGION;Tenant ID;Cost;Plan;\n11.5; eu ;acme;3.0;paid;\n10;;b, c;;\n",
                "x\ttenant\ttime\tregion\tcost\tplan\n1\tacme\t11.5\teu\t3\tpaid\n2\tb, c\t1e1\t\t\t\n",
                """
                {"time": 11.5, "region": "eu", "tenant_id": "acme", "cost": 3, "attributes": {"plan": "paid"}}

                {"time": "10", "tenant": "b, c", "cost": null, "tags": [{"plan": 1}], "other": {"plan": 2}}
                """,
                """
                [{"time": "2024-03-01T00:00:00.5Z", "region": "eu", "tenant": "acme", "cost": 3, "plan": "paid"},
                 {"time": "2024-02-29T23:59:59Z", "tenant": "b, c"}]
                """);
    }

    @ParameterizedTest
    @MethodSource("spellings")
    void everySpellingGivesTheSameRequestsInOrderOfTime(String text) throws IOException {
        assertThat(read(text, Map.of())).isEqualTo(MEANT);
    }

    @Test
    void utf16IsReadAndOtherEncodingsAreRefused() throws IOException {
        byte[] latin = CSV.replace("acme", "café").getBytes(StandardCharsets.ISO_8859_1);

        assertThat(arrivals(open(CSV.getBytes(StandardCharsets.UTF_16), Map.of(), TimeUnit.SECONDS)))
                .isEqualTo(MEANT);
        assertThatThrownBy(() -> open(latin, Map.of(), TimeUnit.SECONDS)).hasMessageContaining("not UTF-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2024-01-31 12:00:01.1234567     | 1123456700
            2024-01-31T13:00:01.5+01:00     | 1500000000
            2024-01-31t06:30:01,5-0530      | 1500000000
            2024-01-31 12:00:01.5 +00       | 1500000000
            2024/01/31 12:01                | 60000000000
            2024-01-31 12:00:02 UTC         | 2000000000
            31/Jan/2024:11:00:03 -0100      | 3000000000
            """)
    void dateTimesKeepTheirFractionAndOffset(String time, long nanos) throws IOException {
        assertThat(read("time\n2024-01-31T12:00:00Z\n\"" + time + "\"", Map.of())
                        .get(1)
                        .nanos())
                .isEqualTo(nanos);
    }

    @Test
    void epochTimesLoseNoDigits() throws IOException {
        byte[] millis = "time\n1700000000000\n1700000000250".getBytes(StandardCharsets.UTF_8);

        assertThat(read("time\n1700000000\n1700000000.000000001", Map.of())
                        .get(1)
                        .nanos())
                .isEqualTo(1);
        assertThat(arrivals(open(millis, Map.of(), TimeUnit.MILLISECONDS))
                        .get(1)
                        .nanos())
                .isEqualTo(250_000_000);
    }

    @Test
    void aMappedColumnReplacesTheOneWithTheFieldsName() throws IOException {
        String row = "{\"time\": \"soon\", \"at\": 1, \"cost\": 5, \"usage\": {\"tokens\": 9}, \"user\": \"ann\"}";

        assertThat(read(row, Map.of("time", "at", "cost", "usage.tokens", "tenant_id", "user")))
                .containsExactly(new Arrival(0, 0, null, 9, Map.of("tenant", "ann", "user", "ann")));
    }

    @Test
    void anAccessLogGivesAddressUserAndRouteWithoutItsQuery() throws IOException {
        String log = """
                192.0.2.1 - ann lee [02/Jan/2020:11:00:05 +0100] "GET /a?b=\\"c\\" HTTP/1.1" 200 12 "-" "curl/8" 0.003
                2001:db8::1 - - [02/Jan/2020:10:00:00 +0000] "\\x16\\x03" 400 -
                """;

        assertThat(read(log, Map.of("cost", "bytes", "plan", "user_agent")))
                .containsExactly(
                        new Arrival(1, 0, null, 0, Map.of("ip", "2001:db8::1")),
                        new Arrival(
                                0,
                                5_000_000_000L,
                                null,
                                12,
                                Map.of("ip", "192.0.2.1", "user", "ann lee", "route", "/a", "plan", "curl/8")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            time                            | t: has no requests
            when,cost~1,1                   | t:1: no column is named time; the columns are when, cost. Pick one
            time,user,user_id~1,a,b         | t:1: both user and user_id give the user
            ~time,cost~1,1~~2,-1            | t:5: cost: '-1' is negative
            time,user,cost~1,"a~b",1~2,c,x  | t:4: cost: 'x' is not a number
            time,cost~1,1.5                 | t:2: cost: '1.5' is not a whole number
            time,cost~1,1e13                | t:2: cost: must be at most
            time,cost~1,1~2                 | t:3: the header has 2 cells, but this row has 1
            time,cost~1,1,200               | t:2: the header has 2 cells, but this row has 3
            time,user~1,a~2,"b~3,c          | t:3: not valid CSV
            time,cost~,1                    | t:2: the row has no time
            time~01/02/2024 10:00:00        | t:2: time: '01/02/2024 10:00:00' is neither seconds
            time~2023-02-29 10:00:00        | t:2: time: '2023-02-29 10:00:00' is neither seconds
            time~1e999999999                | t:2: time: '1e999999999' is neither seconds
            time~1700000000000              | t:2: time: '1700000000000' is too large; for milliseconds
            time~9999-01-01 00:00           | t:2: time: '9999-01-01 00:00' is not between
            time~1~2024-01-01 00:00         | t:3: time: '2024-01-01 00:00' is a date-time, but
            time,ip~1,example.org           | t:2: ip is
            time,region~1,=1+1              | t:2: a region has
            {"time": 1}~{"time": 2~{"time": 3} | t:2: not valid JSON
            {"time": 1}~~nonsense           | t:3: not valid JSON
            {"time": 1}~7                   | t:2: expected an object
            {"time": 1, "user": ["a"]}      | t:1: user: expected a single value
            {"time": 1, "time": 2}          | t:1: both time and time
            ::1 - - [02/Jan/2020:10:00:00 +0000] "GET / HTTP/1.1" 200 1~~oops | t:3: expected an access log line
            """)
    void aBadRowIsReportedWithItsLine(String lines, String message) {
        assertThatThrownBy(() -> read(lines.replace('~', '\n'), Map.of()))
                .isInstanceOf(InputException.class)
                .hasMessageStartingWith(message);
    }

    @Test
    void aMappingMustNameAFieldAndAColumnThatExist() {
        assertThatThrownBy(() -> read(CSV, Map.of("cots", "plan"))).hasMessageEndingWith("did you mean cost?");
        assertThatThrownBy(() -> read(CSV, Map.of("cost", "tokens")))
                .hasMessageStartingWith("t:1: no column is named tokens");
        assertThatThrownBy(() -> read("{\"time\": 1}", Map.of("cost", "tokens")))
                .hasMessageStartingWith("t: no column is named tokens");
    }

    @Test
    void linesAndRegionsHaveCaps() {
        String regions = IntStream.rangeClosed(0, Regions.MAX_REGIONS)
                .mapToObj(i -> "1,r" + i)
                .collect(Collectors.joining("\n", "time,region\n", ""));

        assertThatThrownBy(() -> read(regions, Map.of())).hasMessage("t:66: a trace may name at most 64 regions");
        assertThatThrownBy(() -> read("time,x\n1," + "x".repeat(TraceText.MAX_LINE_CHARS), Map.of()))
                .hasMessageStartingWith("t:2: a line may have at most");
    }

    @Test
    void aNearlyRightColumnAndAMissingCostAreWarnedOf() throws IOException {
        byte[] text = CSV.replace("tenant_id", "tennant").getBytes(StandardCharsets.UTF_8);

        try (Trace trace = open(text, Map.of(), TimeUnit.SECONDS)) {
            assertThat(trace.warnings())
                    .containsExactly(
                            "t: the column tennant is not used; if it holds the tenant, add --column tenant=tennant",
                            "t:3: no cost, so it is taken as 1, in 1 of 2 rows");
        }
    }
}
