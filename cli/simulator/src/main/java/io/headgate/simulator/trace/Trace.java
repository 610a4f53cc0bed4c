package io.headgate.simulator.trace;

import io.headgate.simulator.traffic.Arrival;
import io.headgate.simulator.traffic.DiskSort;
import io.headgate.simulator.traffic.Regions;
import io.headgate.simulator.traffic.Traffic;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Recorded requests, checked and put in order of time. Those that do not fit in memory are in temporary files. */
public final class Trace implements Traffic, AutoCloseable {
    private final DiskSort sort = new DiskSort();
    private final List<String> names;
    private final List<String> regions = new ArrayList<>();
    private final Set<String> carried = new TreeSet<>();
    private final List<String> warnings = new ArrayList<>();
    private ByteBuffer scratch = ByteBuffer.allocate(0);
    private long requests;
    private long firstNanos = Long.MAX_VALUE;
    private long lastNanos = Long.MIN_VALUE;

    private Trace(Set<String> attributes) {
        this.names = List.copyOf(attributes);
    }

    /**
     * Reads the whole stream, whose first line shows its format.
     *
     * @param name what messages call the file
     * @throws InputException at the first bad row
     */
    public static Trace read(String name, InputStream in, TraceOptions options) throws IOException {
        Trace trace = new Trace(options.attributes());
        try {
            Rows rows = new Rows(name, options, trace::add);
            TraceText.read(in, rows);
            trace.warnings.addAll(rows.finish());
            return trace;
        } catch (IOException | RuntimeException e) {
            trace.close();
            throw e;
        }
    }

    public static Trace read(Path file, TraceOptions options) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return read(file.toString(), in, options);
        }
    }

    /** What is valid but probably not meant, a sentence each. */
    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    @Override
    public Iterator<Arrival> arrivals(long seed) {
        Iterator<DiskSort.Entry> entries = sort.sorted();
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return entries.hasNext();
            }

            @Override
            public Arrival next() {
                return decode(entries.next());
            }
        };
    }

    @Override
    public long spanNanos() {
        return lastNanos - firstNanos;
    }

    /** Times before 1971 are taken to be counted from the start of the recording. */
    @Override
    public long originNanos() {
        return firstNanos < Duration.ofDays(365).toNanos() ? UNDATED_ORIGIN_NANOS + firstNanos : firstNanos;
    }

    @Override
    public List<String> regions() {
        return List.copyOf(regions);
    }

    @Override
    public Set<String> attributes() {
        return Set.copyOf(carried);
    }

    @Override
    public void close() {
        sort.close();
    }

    /** The arrival's time is not yet counted from the first. */
    private void add(Arrival arrival) {
        int room = 32;
        for (String value : arrival.attributes().values()) {
            room += 8 + 3 * value.length();
        }
        scratch = scratch.capacity() < room ? ByteBuffer.allocate(room) : scratch.clear();
        scratch.putLong(requests++).putLong(arrival.cost()).put((byte) regionIndex(arrival.region()));
        for (int i = 0; i < names.size(); i++) {
            String value = arrival.attributes().get(names.get(i));
            if (value != null) {
                byte[] bytes = value.getBytes(StandardCharsets.UTF_8);
                scratch.putInt(i).putInt(bytes.length).put(bytes);
                carried.add(names.get(i));
            }
        }
        sort.add(arrival.nanos(), Arrays.copyOf(scratch.array(), scratch.position()));
        firstNanos = Math.min(firstNanos, arrival.nanos());
        lastNanos = Math.max(lastNanos, arrival.nanos());
    }

    private Arrival decode(DiskSort.Entry entry) {
        ByteBuffer bytes = ByteBuffer.wrap(entry.bytes());
        long index = bytes.getLong();
        long cost = bytes.getLong();
        int region = bytes.get();
        Map<String, String> attributes = new HashMap<>(4);
        while (bytes.hasRemaining()) {
            String name = names.get(bytes.getInt());
            int length = bytes.getInt();
            attributes.put(name, new String(entry.bytes(), bytes.position(), length, StandardCharsets.UTF_8));
            bytes.position(bytes.position() + length);
        }
        return new Arrival(index, entry.key() - firstNanos, region < 0 ? null : regions.get(region), cost, attributes);
    }

    private int regionIndex(@Nullable String region) {
        if (region == null) {
            return -1;
        }
        int index = Regions.indexOf(regions, region);
        if (index >= 0) {
            return index;
        }
        if (regions.size() == Regions.MAX_REGIONS) {
            throw new IllegalArgumentException("a trace may name at most " + Regions.MAX_REGIONS + " regions");
        }
        regions.add(Regions.checked(region));
        return regions.size() - 1;
    }
}
