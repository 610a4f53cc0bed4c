package io.headgate.cli.simulation;

import io.headgate.simulator.run.Fault;
import io.headgate.simulator.run.Plot;
import io.headgate.simulator.run.Result;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One series as SVG: the regions stacked on each other, with the limit and the faults. */
final class Chart {
    private static final int WIDTH = 960;
    private static final int HEIGHT = 190;
    private static final int LEFT = 56;
    private static final int RIGHT = WIDTH - 24;
    private static final int TOP = 20;
    private static final int BOTTOM = HEIGHT - 22;
    private static final int MAX_VALUE_TICKS = 4;
    private static final int MAX_TIME_TICKS = 10;
    private static final int PIXELS_PER_LETTER = 7;
    private static final long DAY_MILLIS = 86_400_000;
    private static final List<Integer> TICK_MILLIS = List.of(
            100,
            500,
            1_000,
            2_000,
            5_000,
            10_000,
            30_000,
            60_000,
            120_000,
            300_000,
            600_000,
            1_800_000,
            3_600_000,
            7_200_000,
            21_600_000,
            43_200_000);

    /** Told apart under the common kinds of colour blindness. */
    private static final List<String> COLOURS =
            List.of("#4c9be8", "#f0a830", "#3fb58f", "#cc79a7", "#8c7ae6", "#d9d04a", "#8a6d5a", "#9aa5b1");

    private final Result result;
    private final Plot plot;
    private final double limit;
    private final List<double[]> layers;
    private final double @Nullable [] ideal;
    private final double valueTick;
    private final double top;

    /** Values are multiplied by {@code scale}, and the limit is not. A limit of zero is not drawn. */
    Chart(Result result, Plot plot, Plot.Series series, double scale, double limit) {
        this.result = result;
        this.plot = plot;
        this.limit = limit;
        int regions = result.setup().regions().size();
        this.layers = stacked(plot, series, regions, scale);
        this.ideal = series == Plot.Series.ADMITTED
                ? stacked(plot, Plot.Series.IDEAL_ADMITTED, regions, scale).get(regions - 1)
                : null;
        double highest = Stream.concat(Stream.of(layers.get(regions - 1)), Stream.ofNullable(ideal))
                .flatMapToDouble(Arrays::stream)
                .reduce(limit, Math::max);
        this.top = 1.08 * (highest > 0 ? highest : 1);
        double power = Math.pow(10, Math.floor(Math.log10(top / MAX_VALUE_TICKS)));
        this.valueTick = power
                * IntStream.of(1, 2, 5)
                        .filter(n -> n * power * (MAX_VALUE_TICKS + 1) > top)
                        .findFirst()
                        .orElse(10);
    }

    void draw(Html page, String title) {
        page.add("<figure>");
        legend(page, title);
        page.add("<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n", WIDTH, HEIGHT, title);
        axes(page);
        for (int region = layers.size() - 1; region >= 0; region--) {
            page.add(
                    "<path fill=\"%s\" d=\"%sV%dH%dZ\"/>\n", colour(region), outline(layers.get(region)), BOTTOM, LEFT);
        }
        if (ideal != null) {
            page.add("<path class=\"ideal\" d=\"%s\"/>\n", outline(ideal));
        }
        if (limit > 0) {
            page.add("<path class=\"limit\" d=\"M%d %.1fH%d\"/>\n", LEFT, y(limit), RIGHT);
        }
        faults(page);
        page.add("</svg></figure>\n");
    }

    /** Each region's values on top of those of the regions before it. */
    private static List<double[]> stacked(Plot plot, Plot.Series series, int regions, double scale) {
        List<double[]> layers = new ArrayList<>();
        for (int region = 0; region < regions; region++) {
            double[] below = region == 0 ? new double[plot.steps()] : layers.get(region - 1);
            double[] values = plot.values(series, region);
            Arrays.setAll(values, step -> below[step] + values[step] * scale);
            layers.add(values);
        }
        return layers;
    }

    private void legend(Html page, String title) {
        page.add("<figcaption><b>%s</b>", title);
        for (int region = 0; region < layers.size(); region++) {
            page.add(
                    "<span><svg><rect width=\"22\" height=\"10\" fill=\"%s\"/></svg>%s</span>",
                    colour(region), result.setup().regions().get(region));
        }
        String line = "<span><svg><path class=\"%s\" d=\"M0 5H22\"/></svg>%s</span>";
        if (ideal != null) {
            page.add(line, "ideal", "ideal limiter");
        }
        if (limit > 0) {
            page.add(line, "limit", "limit");
        }
        page.add("</figcaption>\n");
    }

    private void axes(Html page) {
        for (int tick = 0; tick * valueTick <= top; tick++) {
            double y = y(tick * valueTick);
            page.add("<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, y, RIGHT);
            page.add(
                    "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                    LEFT - 6, y + 4, brief(tick * valueTick));
        }
        long leastMillis = (endNanos() - plot.startNanos()) / 1_000_000 / MAX_TIME_TICKS;
        long tickMillis = TICK_MILLIS.stream()
                .mapToLong(millis -> millis)
                .filter(millis -> millis >= leastMillis)
                .findFirst()
                .orElse((leastMillis / DAY_MILLIS + 1) * DAY_MILLIS);
        long tickNanos = tickMillis * 1_000_000;
        for (long at = (plot.startNanos() + tickNanos - 1) / tickNanos * tickNanos; at <= endNanos(); at += tickNanos) {
            page.add("<path class=\"grid\" d=\"M%.1f %dv5\"/>", x(at), BOTTOM);
            page.add(
                    "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                    x(at), HEIGHT - 4, Figures.time(at));
        }
    }

    private void faults(Html page) {
        double freeFrom = 0;
        for (Result.FaultCost cost : result.faults()) {
            Fault fault = cost.fault();
            if (fault.endNanos() < plot.startNanos() || fault.startNanos() > endNanos()) {
                continue;
            }
            double from = x(Math.max(fault.startNanos(), plot.startNanos()));
            double width = Math.max(1, x(Math.min(fault.endNanos(), endNanos())) - from);
            page.add(
                    "<rect class=\"fault\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"><title>%s</title></rect>\n",
                    from, TOP, width, BOTTOM - TOP, fault);
            // A name that would run into the one before is left to the tooltip.
            int nameWidth = PIXELS_PER_LETTER * fault.toString().length();
            double nameAt = Math.min(from, WIDTH - nameWidth);
            if (nameAt >= freeFrom) {
                page.add("<text class=\"fault-name\" x=\"%.1f\" y=\"%d\">%s</text>\n", nameAt, TOP - 6, fault);
                freeFrom = nameAt + nameWidth;
            }
        }
    }

    private String outline(double[] values) {
        StringBuilder path = new StringBuilder(String.format(Locale.ROOT, "M%d %.1f", LEFT, y(values[0])));
        for (int step = 1; step < values.length; step++) {
            if (values[step] != values[step - 1]) {
                path.append(String.format(
                        Locale.ROOT, "H%.1fV%.1f", x(plot.startNanos() + step * plot.stepNanos()), y(values[step])));
            }
        }
        return path.append('H').append(RIGHT).toString();
    }

    private long endNanos() {
        return plot.startNanos() + plot.steps() * plot.stepNanos();
    }

    private double x(long nanos) {
        return LEFT
                + (RIGHT - LEFT) * ((double) (nanos - plot.startNanos()) / (double) (endNanos() - plot.startNanos()));
    }

    private double y(double value) {
        return BOTTOM - (BOTTOM - TOP) * value / top;
    }

    private static String colour(int region) {
        return COLOURS.get(region % COLOURS.size());
    }

    /** Such as 1.5k. */
    private static String brief(double value) {
        List<String> suffixes = List.of("", "k", "M", "G", "T");
        int thousands = value < 1 ? 0 : Math.min(suffixes.size() - 1, (int) Math.log10(value) / 3);
        return new BigDecimal(value, new MathContext(3))
                        .movePointLeft(3 * thousands)
                        .stripTrailingZeros()
                        .toPlainString()
                + suffixes.get(thousands);
    }
}
