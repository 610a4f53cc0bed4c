package io.headgate.simulator.trace;

import io.headgate.model.Spelling;
import io.headgate.model.policy.Attributes;
import io.headgate.simulator.traffic.InputException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the fields that each column feeds. Letter case, spaces, hyphens and underscores in a name do not count. */
final class Columns {
    static final int TIME = 0;
    static final int REGION = 1;
    static final int COST = 2;
    static final int FIRST_ATTRIBUTE = 3;

    /** JSON rows can bring new names for ever; past this many they are looked up each time. */
    private static final int MAX_REMEMBERED = 10_000;

    private static final int MAX_LISTED = 20;
    private static final Pattern IGNORED = Pattern.compile("[-_\\h]");
    private static final List<String> BUILT_IN =
            List.of(Attributes.TENANT, Attributes.CREDENTIAL, Attributes.USER, Attributes.IP, Attributes.ROUTE);

    /** The time, the region and the cost, and then the attributes to keep. */
    final List<String> fields = new ArrayList<>(List.of("time", "region", "cost"));

    private final Map<String, String> mapped = new LinkedHashMap<>();
    private final Map<String, int[]> seen = new LinkedHashMap<>();
    private final BitSet found = new BitSet();

    Columns(TraceOptions options) {
        fields.addAll(options.attributes());
        options.columns().forEach((field, column) -> {
            if (Stream.concat(fields.stream(), BUILT_IN.stream()).noneMatch(known -> same(known, field))) {
                throw new InputException("--column " + field + ": no policy uses an attribute of that name; "
                        + Spelling.advice(field, fields));
            }
            if (mapped.put(plain(field), column) != null) {
                throw new InputException("--column names " + field + " twice");
            }
        });
    }

    /** The positions in {@link #fields} of those that the column feeds. */
    int[] fedBy(String column) {
        int[] fed = seen.get(column);
        if (fed == null) {
            fed = IntStream.range(0, fields.size())
                    .filter(field -> feeds(column, fields.get(field)))
                    .toArray();
            IntStream.of(fed).forEach(found::set);
            if (seen.size() < MAX_REMEMBERED) {
                seen.put(column, fed);
            }
        }
        return fed;
    }

    /** What is wrong if no column so far holds the time. */
    Optional<String> missingTime() {
        return found.get(TIME) ? Optional.empty() : Optional.of(missing("time"));
    }

    /** What is wrong if a column that was asked for by name has not been seen. */
    Optional<String> missingMapped() {
        return IntStream.range(0, fields.size())
                .filter(field -> !found.get(field) && mapped.containsKey(plain(fields.get(field))))
                .mapToObj(field -> missing(fields.get(field)))
                .findFirst();
    }

    /** A sentence for each unused column whose name is nearly that of a field with no column. */
    List<String> nearMisses() {
        List<String> unfed = IntStream.range(0, fields.size())
                .filter(field -> !found.get(field))
                .mapToObj(fields::get)
                .toList();
        return seen.entrySet().stream()
                .filter(column -> column.getValue().length == 0)
                .flatMap(column -> Spelling.nearest(column.getKey(), unfed).stream()
                        .map(field -> "the column " + column.getKey() + " is not used; if it holds the " + field
                                + ", add --column " + field + "=" + column.getKey()))
                .limit(MAX_LISTED)
                .toList();
    }

    private String missing(String field) {
        String names = seen.keySet().stream()
                .limit(MAX_LISTED)
                .map(name -> name.length() > Attributes.MAX_NAME_CHARS ? name.substring(0, MAX_LISTED) + "..." : name)
                .collect(Collectors.joining(", ", "the columns are ", seen.size() > MAX_LISTED ? ", ..." : ""));
        String column = mapped.get(plain(field));
        return column == null
                ? "no column is named " + field + "; " + names + ". Pick one with --column " + field + "=NAME"
                : "no column is named " + column + "; " + names;
    }

    private boolean feeds(String column, String field) {
        return same(column, mapped.getOrDefault(plain(field), field));
    }

    private static boolean same(String one, String other) {
        return plain(one).equals(plain(other));
    }

    private static String plain(String name) {
        String letters = IGNORED.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
        String withoutId = letters.replaceFirst("id$", "_id");
        return Attributes.isReserved(withoutId) ? Attributes.canonical(withoutId) : letters;
    }
}
