package io.headgate.benchmarks;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.util.Statistics;

/** Runs {@link MillionKeys} on one thread and on two, and prints Headgate's ratio to the faster Bucket4j. */
public final class Comparison {
    private static final String ROW = "%-12s %7s  %-22s %-22s %-13s %-20s %10s %10s%n";

    private Comparison() {}

    /** The arguments are JMH's options. */
    public static void main(String[] args) throws RunnerException {
        CommandLineOptions given;
        try {
            given = new CommandLineOptions(args);
        } catch (CommandLineOptionException e) {
            System.err.println(e.getMessage());
            System.exit(2);
            return;
        }
        List<String> rows = new ArrayList<>();
        for (int threads :
                given.getThreads().hasValue() ? List.of(given.getThreads().get()) : List.of(1, 2)) {
            Collection<RunResult> results = new Runner(new OptionsBuilder()
                            .parent(given)
                            .include(MillionKeys.class.getName())
                            .threads(threads)
                            .addProfiler(GCProfiler.class)
                            .shouldFailOnError(true)
                            .build())
                    .run();
            results.stream()
                    .filter(result -> result.getParams().getBenchmark().endsWith(".headgate"))
                    .forEach(ours -> rows.add(row(ours, fasterPeer(ours, results))));
        }
        System.out.printf(
                "%nMillions of decisions a second: mean (slowest to fastest iteration). Java %s, %d cores.%n",
                Runtime.version(), Runtime.getRuntime().availableProcessors());
        System.out.printf(
                ROW, "workload", "threads", "Headgate", "Bucket4j", "its best", "ratio", "Headgate B", "Bucket4j B");
        rows.forEach(System.out::print);
        System.out.println("The ratio's range is from our slowest over its fastest, to the reverse."
                + " B: bytes allocated for each decision.");
    }

    private static RunResult fasterPeer(RunResult ours, Collection<RunResult> results) {
        return results.stream()
                .filter(result -> result.getParams().getBenchmark().endsWith(".bucket4j"))
                .filter(result -> workload(result).equals(workload(ours)))
                .max(Comparator.comparingDouble(result -> speed(result).getMean()))
                .orElseThrow();
    }

    private static String row(RunResult ours, RunResult peer) {
        Statistics us = speed(ours);
        Statistics them = speed(peer);
        return ROW.formatted(
                workload(ours),
                ours.getParams().getThreads(),
                spread(us.getMean() / 1e6, us.getMin() / 1e6, us.getMax() / 1e6),
                spread(them.getMean() / 1e6, them.getMin() / 1e6, them.getMax() / 1e6),
                peer.getParams().getParam("strategy"),
                spread(us.getMean() / them.getMean(), us.getMin() / them.getMax(), us.getMax() / them.getMin()),
                allocation(ours),
                allocation(peer));
    }

    private static String workload(RunResult result) {
        return result.getParams().getParam("workload");
    }

    private static Statistics speed(RunResult result) {
        return result.getPrimaryResult().getStatistics();
    }

    private static String allocation(RunResult result) {
        var bytes = result.getSecondaryResults().get("gc.alloc.rate.norm");
        return bytes == null ? "unknown" : String.format(Locale.ROOT, "%.1f", bytes.getScore());
    }

    private static String spread(double mean, double least, double most) {
        return String.format(Locale.ROOT, "%.2f (%.2f to %.2f)", mean, least, most);
    }
}
