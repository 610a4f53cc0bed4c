package io.headgate.simulator.trace;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The common and combined log formats of nginx and Apache. What follows the user agent is passed over. */
final class LogRows {
    private static final List<String> COLUMNS =
            List.of("ip", "user", "time", "method", "route", "status", "bytes", "referer", "user_agent");
    private static final String QUOTED = "\"((?:[^\"\\\\]++|\\\\.)*+)\"";
    private static final Pattern COMMON =
            Pattern.compile("\\s*+(\\S++) \\S++ ([^\\[]{1,256}?) \\[([^\\]]++)] " + QUOTED + " (\\S++) (\\S++)");
    private static final Pattern COMBINED = Pattern.compile(COMMON + "(?: " + QUOTED + " " + QUOTED + ")?");
    private static final Pattern START = Pattern.compile("\\s*+[^\\s,;\"]++ \\S++ [^\\[]{1,256}\\[\\d\\d/");
    private static final Pattern REQUEST = Pattern.compile("(\\S++) ([^?\\s]++)");

    private LogRows() {}

    static boolean isLogLine(String line) {
        return START.matcher(line).lookingAt();
    }

    static void read(BufferedReader text, long linesBefore, Rows rows) throws IOException {
        long number = linesBefore;
        rows.header(0, COLUMNS);
        // The last two columns are most of a line, and are seldom wanted.
        Matcher line = (rows.wants("referer") || rows.wants("user_agent") ? COMBINED : COMMON).matcher("");
        Matcher request = REQUEST.matcher("");
        for (String each = text.readLine(); each != null; each = text.readLine()) {
            number++;
            if (each.isBlank()) {
                continue;
            }
            if (!line.reset(each).lookingAt()) {
                throw rows.error(number, "expected an access log line: IP - USER [TIME] \"REQUEST\" STATUS BYTES");
            }
            rows.start(number);
            put(rows, "ip", line, 1);
            put(rows, "user", line, 2);
            put(rows, "time", line, 3);
            // A server also logs what was not HTTP at all, which has no method or route.
            if (request.reset(each).region(line.start(4), line.end(4)).lookingAt()) {
                put(rows, "method", request, 1);
                put(rows, "route", request, 2);
            }
            put(rows, "status", line, 5);
            // A response with no body is logged as a dash, which as a cost means zero.
            rows.cell("bytes", line.group(6).equals("-") ? "0" : line.group(6));
            put(rows, "referer", line, 7);
            put(rows, "user_agent", line, 8);
            rows.end();
        }
    }

    private static void put(Rows rows, String column, Matcher match, int group) {
        String value = rows.wants(column) ? match.group(group) : null;
        if (value != null && !value.equals("-")) {
            rows.cell(column, value);
        }
    }
}
