package io.headgate.cli.simulation;

import io.headgate.cli.output.Table;
import io.headgate.cli.output.Text;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import io.headgate.policyfile.Algorithms;
import io.headgate.policyfile.Durations;
import io.headgate.policyfile.Rates;
import io.headgate.simulator.run.Contender;
import io.headgate.simulator.run.Result;
import io.headgate.simulator.run.Setup;
import io.headgate.simulator.run.Tally;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A result in sentences and tables, for the terminal and the report alike. */
public final class Summary {
    private static final int KEYS_IN_TERMINAL = 10;

    /** A table. The first {@code textColumns} hold text, and the others numbers. */
    record Section(String title, int textColumns, List<String> headings, List<List<String>> rows) {}

    private final Result result;

    private Summary(Result result) {
        this.result = result;
    }

    public static Summary of(Result result) {
        return new Summary(result);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(String.join("\n", sentences())).append('\n');
        for (Section section : sections(KEYS_IN_TERMINAL)) {
            Table table = new Table(section.headings().stream()
                    .map(heading -> heading.toUpperCase(Locale.ROOT))
                    .toArray(String[]::new));
            section.rows().forEach(row -> table.row(row.toArray()));
            text.append('\n').append(section.title()).append('\n').append(table);
        }
        return text.toString();
    }

    List<String> sentences() {
        Setup setup = result.setup();
        Tally total = result.total();
        return List.of(
                Figures.count(total.requests(), "request", "requests") + " in " + Text.span(result.spanNanos()) + "; "
                        + Figures.count(setup.regions().size(), "region", "regions") + " with "
                        + Figures.count(setup.agentsPerRegion(), "agent", "agents") + " each, a round trip of "
                        + Durations.format(setup.roundTrip()) + ", seed " + setup.seed() + ".",
                "Headgate refused " + Figures.partOf(total.refused(), total.requests())
                        + "; one ideal central limiter would refuse "
                        + Figures.partOf(total.idealRefused(), total.requests()) + ".",
                Figures.partOf(total.waited(), total.requests()) + " waited for a coordinator"
                        + (total.waited() == 0
                                ? ""
                                : ", for at most " + Math.round(total.longestWaitNanos() / 1e6) + "ms")
                        + ". The ledger made " + Figures.count(result.ledgerMoves(), "move", "moves") + ".",
                verdict());
    }

    List<Section> sections(int maxKeys) {
        return Stream.of(contenders(), policies(), keys(maxKeys), faults(), regions(), reasons())
                .filter(section -> !section.rows().isEmpty())
                .toList();
    }

    static String limitOf(Policy policy) {
        return policy.algorithm() instanceof Algorithm.Quota
                ? Algorithms.inWords(policy)
                : Rates.format(policy.sustainedRate()) + ", burst " + policy.burstTokens();
    }

    private String verdict() {
        double overshoot = result.score(Contender.HEADGATE).maxOvershoot();
        if (overshoot == 0) {
            return "The ceiling held: in no interval did a key get more than its limit allows.";
        }
        return result.boundHolds()
                ? "A key got " + Figures.tokens(overshoot)
                        + " tokens more than its limit, which its policy's on_disconnect allows."
                : result.policies().stream()
                        .filter(each -> !each.boundHolds())
                        .map(each -> each.policy().id())
                        .collect(Collectors.joining(", ", "VIOLATION: more was admitted than is allowed by ", "."));
    }

    private Section contenders() {
        return new Section(
                "Limiters, on the same requests",
                1,
                List.of("Limiter", "Refused", "Admitted cost", "Accuracy", "Overshoot"),
                result.scores().entrySet().stream()
                        .map(each -> List.of(
                                nameOf(each.getKey()),
                                Figures.whole(each.getValue().refused()),
                                Figures.whole(each.getValue().admittedCost()),
                                Figures.percent(each.getValue().accuracy()),
                                Figures.tokens(each.getValue().maxOvershoot())))
                        .toList());
    }

    private static String nameOf(Contender contender) {
        return switch (contender) {
            case HEADGATE -> "Headgate";
            case IDEAL -> "ideal central limiter";
            case STATIC_SPLIT -> "static equal split";
            case FULL_COPY -> "full copy per region";
        };
    }

    private Section policies() {
        return new Section(
                "Policies",
                2,
                List.of("Policy", "Limit", "Requests", "Refused", "Ideal refused", "Overshoot", "Allowed"),
                result.policies().stream()
                        .filter(each -> each.requests() > 0)
                        .map(each -> List.of(
                                each.policy().id(),
                                limitOf(each.policy()),
                                Figures.whole(each.requests()),
                                Figures.whole(each.refused()),
                                Figures.whole(each.idealRefused()),
                                Figures.tokens(each.maxOvershoot()),
                                Figures.tokens(each.allowedOvershoot())))
                        .toList());
    }

    private Section keys(int maxKeys) {
        return new Section(
                "Most refused keys"
                        + (result.keyCountsExact() ? "" : " (at least these counts: idle keys were forgotten)"),
                2,
                List.of("Policy", "Key", "Requests", "Refused", "Ideal refused"),
                result.keys().stream()
                        .limit(maxKeys)
                        .map(each -> List.of(
                                each.key().policy().id(),
                                each.key().toString(),
                                Figures.whole(each.requests()),
                                Figures.whole(each.refused()),
                                Figures.whole(each.idealRefused())))
                        .toList());
    }

    private Section faults() {
        return new Section(
                "Faults, each counted until one lease duration after its end",
                1,
                List.of("Fault", "Until", "Requests", "Refused", "Ideal refused", "Waited", "Tokens lost"),
                result.faults().stream()
                        .map(each -> List.of(
                                each.fault().toString(),
                                Figures.time(each.untilNanos()),
                                Figures.whole(each.tally().requests()),
                                Figures.whole(each.tally().refused()),
                                Figures.whole(each.tally().idealRefused()),
                                Figures.whole(each.tally().waited()),
                                Figures.whole(each.lostCost())))
                        .toList());
    }

    private Section regions() {
        return new Section(
                "Regions",
                1,
                List.of("Region", "Requests", "Refused", "Ideal refused", "Waited", "Admitted cost"),
                result.regions().entrySet().stream()
                        .map(each -> List.of(
                                each.getKey(),
                                Figures.whole(each.getValue().requests()),
                                Figures.whole(each.getValue().refused()),
                                Figures.whole(each.getValue().idealRefused()),
                                Figures.whole(each.getValue().waited()),
                                Figures.whole(each.getValue().admittedCost())))
                        .toList());
    }

    private Section reasons() {
        return new Section(
                "Decisions",
                1,
                List.of("Reason", "Requests"),
                result.reasons().entrySet().stream()
                        .map(each -> List.of(
                                each.getKey().wireName(),
                                Figures.partOf(each.getValue(), result.total().requests())))
                        .toList());
    }
}
