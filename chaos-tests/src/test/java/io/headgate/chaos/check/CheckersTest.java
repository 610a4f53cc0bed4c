package io.headgate.chaos.check;

import static io.headgate.chaos.history.Observation.Kind.READ;
import static io.headgate.chaos.history.Observation.Kind.WRITE;
import static io.headgate.simulator.check.Verdict.Status.HOLDS;
import static io.headgate.simulator.check.Verdict.Status.UNKNOWN;
import static io.headgate.simulator.check.Verdict.Status.VIOLATED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.Evidence;
import io.headgate.chaos.history.History;
import io.headgate.chaos.history.Observation;
import io.headgate.chaos.history.Pause;
import io.headgate.chaos.workload.Plans;
import io.headgate.simulator.check.Admission;
import io.headgate.simulator.check.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The fine points. Each run also plants violations of every checker in its own evidence. */
class CheckersTest {
    private static final long MILLI = 1_000_000;

    @Test
    void aReadMayMissAWriteThatOverlapsItButNotOneThatHadBeenAcknowledged() {
        Observation write = answer(WRITE, 10, 20, 2, "w1");

        assertThat(changes(write, answer(READ, 20, 30, 1, ""))).isEqualTo(HOLDS);
        assertThat(changes(write, answer(READ, 21, 30, 1, ""))).isEqualTo(VIOLATED);
    }

    @Test
    void aWriteWithNoAnswerMayLandLateButNotThenVanish() {
        Observation unanswered = new Observation(WRITE, "c1", "w1", 0, 5, Call.NO_ANSWER, MissingNode.getInstance());
        Observation write = answer(WRITE, 10, 20, 2, "w2");
        Observation landed = answer(READ, 30, 40, 3, "w1");

        assertThat(changes(unanswered, write, landed)).isEqualTo(HOLDS);
        assertThat(changes(unanswered, write, landed, answer(READ, 50, 60, 2, "w2")))
                .isEqualTo(VIOLATED);
    }

    @Test
    void aLostWriteShowsEvenIfNobodyReadsBeforeTheNextOne() {
        assertThat(changes(
                        answer(WRITE, 10, 20, 2, "w1"), answer(WRITE, 30, 40, 2, "w2"), answer(READ, 50, 60, 2, "w2")))
                .isEqualTo(VIOLATED);
    }

    @Test
    void aRunThatAdmittedNothingUnderSomePolicyDoesNotPass() {
        assertThat(new Ceiling()
                        .check(new Evidence(new History(atTheLimit(10)), List.of(), List.of()))
                        .status())
                .isEqualTo(UNKNOWN);
    }

    @Test
    void aStaleBalanceSpentOnWakingShowsOnlyOnceThePauseIsKnown() {
        // The key was idle for the first seconds of the pause, and then drained by the other regions.
        List<Call> calls = new ArrayList<>(atTheLimit(10));
        Call onWaking = admission("eu", -5_000, 900, 2);
        Pause pause = new Pause("eu", -7_000 * MILLI, 890 * MILLI);

        assertThat(saturated(calls, onWaking)).isEqualTo(HOLDS);
        assertThat(saturated(calls, pause.narrow(onWaking))).isEqualTo(VIOLATED);
    }

    @Test
    void aPauseSaysNothingOfCallsThatMayHaveBeenDecidedBeforeIt() {
        Pause pause = new Pause("eu", 0, 5_000 * MILLI);

        assertThat(List.of(
                        admission("eu", 10, 6_000, 1),
                        admission("us", 2_000, 6_000, 1),
                        admission("eu", 5_500, 6_000, 1)))
                .allSatisfy(call -> assertThat(pause.narrow(call)).isEqualTo(call));
    }

    @Test
    void aSlidingWindowGivesATokenBackOnlyAfterAWholeWindow() {
        Admission whole = new Admission(0, 0, Plans.SLIDING.burst());
        LongFunction<Verdict.Status> withOneMoreAt = millis -> Plans.SLIDING
                .check(List.of(whole, new Admission(millis * MILLI, millis * MILLI, 1)))
                .status();

        assertThat(withOneMoreAt.apply(1_999)).isEqualTo(VIOLATED);
        assertThat(withOneMoreAt.apply(2_000)).isEqualTo(HOLDS);
    }

    /** The whole burst, and then each token as it refills. */
    private static List<Call> atTheLimit(int tokens) {
        return IntStream.range(0, tokens)
                .mapToObj(n -> admission("us", n * 100L, n * 100L, n == 0 ? Plans.SATURATED.burst() : 1))
                .toList();
    }

    private static Call admission(String region, long sentMillis, long receivedMillis, long cost) {
        return new Call(
                region, Plans.SATURATED.ask("k0", cost), sentMillis * MILLI, receivedMillis * MILLI, 200, "ok", 0L);
    }

    private static Verdict.Status saturated(List<Call> calls, Call more) {
        History history =
                new History(Stream.concat(calls.stream(), Stream.of(more)).toList());
        return Plans.SATURATED.checker().check(history.admissions()).status();
    }

    private static Observation answer(Observation.Kind kind, long sent, long received, long version, String owner) {
        JsonNode policy =
                JsonNodeFactory.instance.objectNode().put("version", version).put("owner", owner);
        return new Observation(kind, "c1", kind == WRITE ? owner : "", sent, received, 200, policy);
    }

    private static Verdict.Status changes(Observation... observations) {
        return new PolicyChanges()
                .check(new Evidence(new History(List.of()), List.of(observations), List.of()))
                .status();
    }
}
