package io.headgate.simulator.run;

import io.headgate.agent.Decision;
import io.headgate.simulator.traffic.DiskSort;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.Consumer;

/** Collects answers, and writes them as CSV in the order of the source. No cell can hold a comma or start a formula. */
public final class DecisionLog implements Consumer<Answer>, AutoCloseable {
    private static final String HEADER = "arrived_s,decided_s,region,cost,allowed,waited_ms,policy_id,reason\n";

    private final DiskSort rows = new DiskSort();
    private final StringBuilder row = new StringBuilder();

    @Override
    public void accept(Answer answer) {
        Decision decision = answer.decision();
        row.setLength(0);
        decimal(answer.arrival().nanos(), 1_000_000_000).append(',');
        decimal(answer.decidedNanos(), 1_000_000_000).append(',');
        row.append(answer.region()).append(',');
        row.append(answer.arrival().cost()).append(',');
        row.append(decision.allowed()).append(',');
        decimal(answer.waitedNanos(), 1_000_000).append(',');
        row.append(Objects.requireNonNullElse(decision.policyId(), "")).append(',');
        row.append(decision.reason().wireName()).append('\n');
        rows.add(answer.arrival().index(), row.toString().getBytes(StandardCharsets.UTF_8));
    }

    public void writeTo(OutputStream out) throws IOException {
        out.write(HEADER.getBytes(StandardCharsets.UTF_8));
        for (Iterator<DiskSort.Entry> sorted = rows.sorted(); sorted.hasNext(); ) {
            out.write(sorted.next().bytes());
        }
    }

    @Override
    public void close() {
        rows.close();
    }

    /** Exact, so that the ceiling can be checked again from the file. */
    private StringBuilder decimal(long nanos, long unitNanos) {
        row.append(nanos / unitNanos);
        long fraction = nanos % unitNanos;
        if (fraction != 0) {
            // Adding the unit keeps the leading zeros; its 1 makes way for the point.
            int point = row.length();
            row.append(unitNanos + fraction).setCharAt(point, '.');
            while (row.charAt(row.length() - 1) == '0') {
                row.setLength(row.length() - 1);
            }
        }
        return row;
    }
}
