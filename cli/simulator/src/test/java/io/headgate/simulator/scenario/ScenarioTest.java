package io.headgate.simulator.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.simulator.traffic.Arrival;
import io.headgate.simulator.traffic.Regions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScenarioTest {
    private static final long SECOND = 1_000_000_000;

    private static Scenario read(String text) throws IOException {
        return Scenario.read("s", new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)));
    }

    private static List<Arrival> play(String duration, String flows, long seed) throws IOException {
        List<Arrival> arrivals = new ArrayList<>();
        read("duration: " + duration + "\ntraffic: [" + flows + "]")
                .traffic(Regions.USUAL)
                .arrivals(seed)
                .forEachRemaining(arrivals::add);
        return arrivals;
    }

    @Test
    void steadyStepsRepeatAndHaveJustTheirRate() throws IOException {
        List<Arrival> arrivals =
                play("25s", "{region: us, arrivals: steady, repeat: 10s, rate: {2s: 7/s, 5s: 0, 9s: 60/minute}}", 1);

        long[] perSecond = new long[25];
        arrivals.forEach(arrival -> perSecond[(int) (arrival.nanos() / SECOND)]++);
        assertThat(perSecond)
                .containsExactly(0, 0, 7, 7, 7, 0, 0, 0, 0, 1, 0, 0, 7, 7, 7, 0, 0, 0, 0, 1, 0, 0, 7, 7, 7);
    }

    @Test
    void poissonFlowsAreMergedInOrderAndFollowTheSeed() throws IOException {
        String flows = "{region: us, rate: 20/s}, {region: eu, rate: {100s: 20/s}}";
        List<Arrival> arrivals = play("200s", flows, 1);

        assertThat(arrivals).isEqualTo(play("200s", flows, 1)).isNotEqualTo(play("200s", flows, 2));
        assertThat(arrivals).hasSizeBetween(5_700, 6_300).isSortedAccordingTo(Comparator.comparingLong(Arrival::nanos));
        // At 20/s, one exponential gap in e is longer than 50 ms.
        assertThat(IntStream.range(0, 1_500)
                        .filter(i ->
                                arrivals.get(i + 1).nanos() - arrivals.get(i).nanos() > SECOND / 20))
                .hasSizeBetween(480, 620);
    }

    @Test
    void aClumpSharesItsTimeRegionAndKey() throws IOException {
        List<Arrival> arrivals =
                play("100m", "{rate: 5/minute, arrivals: steady, clump: 5, keys: {ip: 3}, cost: {min: 2, max: 4}}", 1);

        assertThat(arrivals).hasSize(500);
        assertThat(arrivals.stream()
                        .map(each -> each.nanos() + each.region() + each.attributes())
                        .distinct())
                .hasSize(100);
        assertThat(arrivals).extracting(Arrival::region).containsOnly("us", "eu", "ap");
        assertThat(arrivals).extracting(Arrival::cost).containsOnly(2L, 3L, 4L);
        assertThat(arrivals)
                .extracting(each -> each.attributes().get("ip"))
                .containsOnly("10.0.0.1", "10.0.0.2", "10.0.0.3");
    }

    @Test
    void theRegionsAreTheUsualThreeUnlessTheTrafficNamesOthers() throws IOException {
        String scenario = "{duration: 1s, traffic: [{region: EU, rate: 1/s}, {region: us, rate: 1/s}]}";

        assertThat(read(scenario).regions()).isEqualTo(Regions.USUAL);
        assertThat(read(scenario.replace("EU", "sa")).regions()).containsExactly("sa", "us");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            region: us                              | s:3: traffic: needs 'rate:'
            rates: 1/s                              | s:3: rates: unknown field; did you mean rate?
            rate: 5                                 | s:3: rate: '5' is not a count and a period
            rate: 0/s                               | s:3: rate: is never above zero
            rate: {9s: 1/s, 3s: 2/s}                | s:3: rate.3s: must be later
            rate: {1h: 1/s}                         | s:3: rate.1h: must be from 0s to
            rate: 100000000/s                       | s:2: traffic: makes more than 1000000000 requests
            {rate: 1/s, arrivals: bursty}           | s:3: arrivals: expected poisson or steady
            {rate: 1/s, clump: 0}                   | s:3: clump: must be from 1
            {rate: 1/s, cost: {min: 2, max: 1}}     | s:3: cost: max is below min
            {rate: 1/s, attributes: {ip: x}}        | s:3: attributes.ip: ip is
            {rate: 1/s, attributes: {user: x}, keys: {user_id: 2}} | s:3: keys.user_id: user is given twice
            rate: 1/s~faults: [partiton:eu@1s]      | s:4: faults: 'partiton' is not a kind of fault; did you mean partition?
            rate: 1/s~rtt: 1m                       | s:4: rtt: must be from 0s to 2s
            """)
    void aMistakeIsReportedWithItsLineAndField(String flow, String message) {
        assertThatThrownBy(() -> read("duration: 1m\ntraffic:\n  - " + flow.replace('~', '\n')))
                .hasMessageStartingWith(message);
    }
}
