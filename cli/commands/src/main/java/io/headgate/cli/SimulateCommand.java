package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.cli.simulation.HtmlReport;
import io.headgate.cli.simulation.ProgressBar;
import io.headgate.cli.simulation.ResultJson;
import io.headgate.cli.simulation.Summary;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.simulator.run.DecisionLog;
import io.headgate.simulator.run.Plot;
import io.headgate.simulator.run.Result;
import io.headgate.simulator.run.Setup;
import io.headgate.simulator.run.Simulation;
import io.headgate.simulator.scenario.Scenario;
import io.headgate.simulator.trace.Trace;
import io.headgate.simulator.traffic.InputException;
import io.headgate.simulator.traffic.Traffic;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "simulate",
        description = "Try policies on recorded or made-up traffic, with the real ledger and agents on a simulated"
                + " clock and network, beside one ideal central limiter. It needs no cluster.",
        sortOptions = false,
        footer = {
            "%nExample:%n  headgate simulate --policies policies.yaml --trace access.log"
                    + " --fault partition:eu@60s+30s --report report.html",
            "%nThe exit code is 1 if a policy admitted more than its own stated bound."
        })
final class SimulateCommand implements Callable<Integer> {
    private static final int PLOTTED_KEYS = 3;
    private static final int MAX_WARNINGS = 10;

    @Spec
    private CommandSpec command;

    @Option(names = "--policies", required = true, paramLabel = "FILE", description = PolicySource.DESCRIPTION)
    private Path policyFile;

    @Mixin
    private TraceSource trace;

    @Option(names = "--scenario", paramLabel = "FILE", description = "A YAML file of demand for each region over time.")
    private @Nullable Path scenarioFile;

    @Mixin
    private SetupOptions setup;

    @Option(names = "--decisions", paramLabel = "FILE", description = "Write a CSV row for each request.")
    private @Nullable Path decisionsFile;

    @Option(names = "--report", paramLabel = "FILE.html", description = "Write a self-contained page with plots.")
    private @Nullable Path reportFile;

    @Mixin
    private OutputOption output;

    @Override
    public Integer call() {
        Path source = source();
        List<Policy> policies = PolicySource.read(policyFile, command).policies().stream()
                .map(PolicyVersion::policy)
                .toList();
        OutputFile.checkWritable(Stream.of(decisionsFile, reportFile), List.of(policyFile, source));
        Result result;
        try (ProgressBar progress = ProgressBar.onTerminal(command.commandLine().getErr())) {
            result = scenarioFile == null ? playTrace(policies, progress) : playScenario(policies, progress);
        } catch (InputException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
        } catch (UncheckedIOException e) {
            Failures.say(command.commandLine().getErr(), String.valueOf(e.getMessage()));
            return ExitCode.SOFTWARE;
        }
        output.print(() -> Summary.of(result).toString(), () -> ResultJson.of(result));
        return result.boundHolds() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private Path source() {
        if ((trace.file == null) == (scenarioFile == null)) {
            throw new BadInputException("give either --trace FILE or --scenario FILE");
        }
        if (scenarioFile != null && trace.hasOptions()) {
            throw new BadInputException("--column and --time-unit are for a --trace, not a --scenario");
        }
        Path source = Objects.requireNonNullElse(trace.file, scenarioFile);
        if (InputFile.isStandardInput(source) && InputFile.isStandardInput(policyFile)) {
            throw new BadInputException("only one file can come from standard input");
        }
        return source;
    }

    private Result playTrace(List<Policy> policies, ProgressBar progress) {
        try (Trace read = trace.read(policies, setup.sticky(), command, progress)) {
            return play(policies, read, setup.forTrace(read), read.warnings(), progress);
        }
    }

    private Result playScenario(List<Policy> policies, ProgressBar progress) {
        Scenario scenario = InputFile.read(source(), command, Scenario::read);
        Setup cluster = setup.forScenario(scenario);
        return play(policies, scenario.traffic(cluster.regions()), cluster, List.of(), progress);
    }

    private Result play(
            List<Policy> policies, Traffic traffic, Setup cluster, List<String> warnings, ProgressBar progress) {
        Simulation simulation = new Simulation(policies, traffic, cluster);
        List<Plot> plots = reportFile == null ? List.of() : simulation.plots(PLOTTED_KEYS);
        progress.stage("simulating", traffic.spanNanos());
        simulation.onAnswer(answer -> progress.reached(answer.decidedNanos()));
        try (DecisionLog decisions = new DecisionLog()) {
            if (decisionsFile != null) {
                simulation.onAnswer(decisions);
            }
            Result result = simulation.run();
            progress.close();
            output.warn(warnings);
            output.warn(oddities(result, traffic).limit(MAX_WARNINGS).toList());
            OutputFile.write(decisionsFile, decisions::writeTo);
            OutputFile.write(
                    reportFile, out -> out.write(HtmlReport.of(result, plots).getBytes(StandardCharsets.UTF_8)));
            return result;
        }
    }

    /** What would otherwise pass for a clean result. */
    private Stream<String> oddities(Result result, Traffic traffic) {
        Stream<String> lateFaults = result.setup().faults().stream()
                .skip(result.faults().size())
                .map(fault -> "the fault " + fault + " comes after the traffic has ended, at "
                        + Text.span(result.spanNanos()));
        Stream<String> idlePolicies = result.policies().stream()
                .filter(each -> each.requests() == 0)
                .map(Result.PolicyResult::policy)
                .map(policy -> "the policy " + policy.id() + " applies to no request" + whyIdle(policy, traffic));
        return Stream.concat(lateFaults, idlePolicies);
    }

    private String whyIdle(Policy policy, Traffic traffic) {
        return Stream.concat(policy.scope().stream(), policy.match().keySet().stream())
                .filter(name -> !traffic.attributes().contains(name))
                .findFirst()
                .map(name -> ": none has " + name + (scenarioFile == null ? "; try --column " + name + "=NAME" : ""))
                .orElse("");
    }
}
