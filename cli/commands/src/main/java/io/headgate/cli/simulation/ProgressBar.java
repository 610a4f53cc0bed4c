package io.headgate.cli.simulation;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.function.LongSupplier;

/** One line that redraws itself. It appears only once the work has taken a second. */
public final class ProgressBar implements AutoCloseable {
    private static final long FIRST_DRAW_NANOS = 1_000_000_000;
    private static final int WIDTH = 30;
    private static final String CLEAR_LINE = "\r\033[K";

    private final PrintWriter out;
    private final LongSupplier clock;
    private final long startNanos;
    private String stage = "";
    private long total;
    private int percent;
    private boolean drawn;

    ProgressBar(PrintWriter out, LongSupplier clock) {
        this.out = out;
        this.clock = clock;
        this.startNanos = clock.getAsLong();
    }

    /** The launcher says whether standard error is a terminal, which Java cannot find out. */
    public static ProgressBar onTerminal(PrintWriter err) {
        return new ProgressBar(err, Boolean.getBoolean("headgate.terminal") ? System::nanoTime : () -> 0);
    }

    /** A total of zero is unknown, and draws nothing. */
    public void stage(String name, long newTotal) {
        stage = name;
        total = newTotal;
        percent = -1;
    }

    public void reached(long done) {
        int now = total == 0 ? -1 : (int) Math.min(100, 100.0 * done / total);
        if (now > percent) {
            percent = now;
            if (clock.getAsLong() - startNanos >= FIRST_DRAW_NANOS) {
                int filled = percent * WIDTH / 100;
                draw(stage + " [" + "#".repeat(filled) + ".".repeat(WIDTH - filled) + "] " + percent + "%");
            }
        }
    }

    /** The stream, with the bytes that are read from it as the progress. */
    public InputStream counting(InputStream in) {
        return new FilterInputStream(in) {
            private long bytes;

            @Override
            public int read(byte[] into, int offset, int most) throws IOException {
                int count = super.read(into, offset, most);
                bytes += Math.max(0, count);
                reached(bytes);
                return count;
            }
        };
    }

    /** Takes the bar off the screen. */
    @Override
    public void close() {
        if (drawn) {
            draw("");
        }
    }

    private void draw(String line) {
        out.print(CLEAR_LINE + line);
        out.flush();
        drawn = !line.isEmpty();
    }
}
