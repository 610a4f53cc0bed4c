package io.headgate.cli.output;

import io.headgate.coordinator.json.Difference;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Author;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.Page;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The audit log and its changes, for people. */
public final class AuditText {
    private static final int MAX_VALUE_CHARS = 200;

    private AuditText() {}

    public static String of(Page<AuditRecord> page) {
        if (page.items().isEmpty()) {
            return "No records.";
        }
        StringBuilder text = new StringBuilder();
        for (AuditRecord record : page.items()) {
            text.append("#" + record.sequence() + "  " + record.operation().spelling() + "  "
                    + signature(record.author()) + "\n");
            text.append(changes(record.changes(), record.changeCount()).indent(4));
        }
        return page.next().isEmpty() ? text.toString() : text + "For older records, add --before " + page.next();
    }

    /** When, who and why. */
    static String signature(Author author) {
        return Text.printable(Text.time(author.atMillis()) + "  by " + author.name() + " ("
                + Text.word(author.via()).replace('_', ' ') + ")"
                + (author.reason().isEmpty() ? "" : ": " + author.reason()));
    }

    static String changes(List<AuditRecord.Item> items, long count) {
        StringBuilder text = new StringBuilder();
        for (AuditRecord.Item item : items) {
            text.append(Text.printable(item.id() + (item.note().isEmpty() ? "" : " (" + item.note() + ")")) + "\n");
            text.append(differences(item.before(), item.after()).indent(2));
        }
        return count > items.size()
                ? text + "and " + Text.count(count - items.size(), "other change", "other changes") + "\n"
                : text.toString();
    }

    static String differences(@Nullable PolicyVersion before, @Nullable PolicyVersion after) {
        return Difference.between(before, after).stream().map(AuditText::line).collect(Collectors.joining("\n"));
    }

    private static String line(Difference difference) {
        Object before = difference.before();
        Object after = difference.after();
        if (before == null || after == null) {
            return (before == null ? "+ " : "- ") + difference.field() + ": " + value(before == null ? after : before);
        }
        return "~ " + difference.field() + ": " + value(before) + " -> " + value(after);
    }

    private static String value(@Nullable Object value) {
        return Text.cut(Text.printable(String.valueOf(value)), MAX_VALUE_CHARS);
    }
}
