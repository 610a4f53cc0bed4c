package io.headgate.chaos.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What a local server uses, in MiB. Reading it needs Linux.
 *
 * @param heap what is left after a full collection
 * @param outsideHeap resident memory less the whole heap: RocksDB, network buffers, threads and code
 */
public record Footprint(double heap, double outsideHeap, double disk) {
    /** Makes the whole heap resident from the start, so that the rest can be told from it. */
    public static final List<String> JVM_OPTIONS = List.of("-Xms" + Program.HEAP_MIB + "m", "-XX:+AlwaysPreTouch");

    private static final double KIB = 1024;

    public static Footprint of(Cluster cluster, String server) throws IOException {
        long pid = cluster.pid(server);
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String histogram = Shell.run(jcmd, "-J-XX:TieredStopAtLevel=1", Long.toString(pid), "GC.class_histogram");
        String status = Files.readString(Path.of("/proc", Long.toString(pid), "status"));
        // du fails if a file is deleted under it, but still prints the sum of the rest.
        double diskKib = cluster.members().contains(server)
                ? number(
                        "(\\d+)",
                        Shell.run(
                                "sh",
                                "-c",
                                "du -sk \"$0\" || true",
                                cluster.dataFolder(server).toString()))
                : 0;
        return new Footprint(
                number("Total +\\d+ +(\\d+)", histogram) / KIB / KIB,
                number("VmRSS:\\s+(\\d+)", status) / KIB - Program.HEAP_MIB,
                diskKib / KIB);
    }

    private static double number(String pattern, String text) {
        return Double.parseDouble(Pattern.compile(pattern)
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }
}
