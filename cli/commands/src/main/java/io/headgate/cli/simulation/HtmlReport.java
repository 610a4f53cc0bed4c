package io.headgate.cli.simulation;

import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import io.headgate.policyfile.Durations;
import io.headgate.policyfile.Rates;
import io.headgate.simulator.run.Key;
import io.headgate.simulator.run.Plot;
import io.headgate.simulator.run.Result;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A result as one page, with no script and no request to anywhere. */
public final class HtmlReport {
    private static final String HEAD = """
            <!DOCTYPE html>
            <html lang="en">
            <head>
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <title>Headgate simulation</title>
            <style>
            body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 960px;
              margin: 2em auto; padding: 0 1em; }
            h2 { font-size: 1.15em; margin: 1.8em 0 .4em; overflow-wrap: anywhere; }
            p { margin: .2em 0; }
            .table { overflow-x: auto; }
            table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
            th, td { text-align: right; padding: .25em .6em; border-bottom: 1px solid #dde2e8; }
            .text { text-align: left; overflow-wrap: anywhere; }
            figure { margin: .8em 0; }
            figcaption { display: flex; flex-wrap: wrap; gap: 0 1.1em; font-size: .9em; }
            figcaption b { margin-right: auto; }
            figcaption svg { width: 22px; height: 10px; margin-right: .3em; }
            figure > svg { width: 100%; font-size: 12px; }
            svg text { fill: #4a5565; }
            .grid { stroke: #dde2e8; }
            .limit, .ideal { fill: none; stroke: #1c2430; stroke-width: 1.3; }
            .limit { stroke-dasharray: 6 4; }
            .fault { fill: #c62828; fill-opacity: .1; stroke: #c62828; stroke-opacity: .6; }
            svg .fault-name { fill: #b71c1c; }
            </style>
            </head>
            <body>
            <h1>Headgate simulation</h1>
            """;

    private final Result result;
    private final Html page = new Html();

    private HtmlReport(Result result) {
        this.result = result;
    }

    /** The first plot is of all the traffic, and the others are of keys. */
    public static String of(Result result, List<Plot> plots) {
        HtmlReport report = new HtmlReport(result);
        Summary summary = Summary.of(result);
        List<Summary.Section> sections = summary.sections(Result.MAX_KEYS);
        report.page.add(HEAD);
        summary.sentences().forEach(sentence -> report.page.add("<p>%s</p>\n", sentence));
        report.table(sections.get(0));
        // With one key throughout, the plots of all the traffic would say the same again.
        boolean oneKey =
                plots.size() == 2 && plots.get(1).requests() == result.total().requests();
        plots.stream().skip(oneKey ? 1 : 0).forEach(report::plots);
        sections.stream().skip(1).forEach(report::table);
        return report.page.add("</body>\n</html>\n").toString();
    }

    private void table(Summary.Section section) {
        page.add("<h2>%s</h2>\n<div class=\"table\"><table>\n", section.title());
        row("th", section.headings(), section.textColumns());
        section.rows().forEach(cells -> row("td", cells, section.textColumns()));
        page.add("</table></div>\n");
    }

    private void row(String tag, List<String> cells, int textColumns) {
        page.add("<tr>");
        for (int i = 0; i < cells.size(); i++) {
            page.add(i < textColumns ? "<%1$s class=\"text\">%2$s</%1$s>" : "<%1$s>%2$s</%1$s>", tag, cells.get(i));
        }
        page.add("</tr>\n");
    }

    private void plots(Plot plot) {
        Optional<Policy> policy = plot.key().map(Key::policy);
        page.add(
                "<h2>%s</h2>\n",
                plot.key()
                        .map(key -> "Key " + key + " under " + key.policy().id() + ": " + Summary.limitOf(key.policy()))
                        .orElse("All requests"));
        Duration period = policy.map(each -> each.algorithm() instanceof Algorithm.Quota quota
                        ? quota.period()
                        : each.sustainedRate().period())
                .orElse(Duration.ofSeconds(1));
        double seconds = period.toNanos() / 1e9;
        double rate = policy.map(each -> each.algorithm() instanceof Algorithm.TokenBucket
                        ? each.sustainedRate().tokens()
                        : each.algorithm() instanceof Algorithm.Concurrency ? 0 : each.burstTokens())
                .orElse(0L);
        String unit = ", tokens/" + Rates.formatPeriod(period);
        String averaged = unit + ", in steps of " + Durations.format(Duration.ofNanos(plot.stepNanos()));
        new Chart(result, plot, Plot.Series.DEMAND, seconds, rate).draw(page, "Demand" + averaged);
        new Chart(result, plot, Plot.Series.ADMITTED, seconds, rate).draw(page, "Admitted" + averaged);
        if (plot.hasShares()) {
            if (policy.orElseThrow().algorithm() instanceof Algorithm.TokenBucket) {
                new Chart(result, plot, Plot.Series.LEASED_RATE, seconds, rate).draw(page, "Shares of the rate" + unit);
            }
            new Chart(
                            result,
                            plot,
                            Plot.Series.LEASED_BURST,
                            1,
                            policy.orElseThrow().burstTokens())
                    .draw(page, "Shares of the burst, tokens");
        }
    }
}
