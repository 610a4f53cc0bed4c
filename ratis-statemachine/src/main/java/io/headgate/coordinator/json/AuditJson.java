package io.headgate.coordinator.json;

import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Author;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.Page;
import io.headgate.policyfile.PolicyWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The audit log, and the authors and changes that other answers have too. */
public final class AuditJson {
    private AuditJson() {}

    public static Map<String, Object> of(Page<AuditRecord> page) {
        return Json.page("records", page, record -> {
            Json json = Json.object()
                    .with("sequence", record.sequence())
                    .with("action", record.operation().spelling());
            return withAuthor(json, record.author())
                    .with("change_count", record.changeCount())
                    .with("changes", record.changes(), AuditJson::change)
                    .fields();
        });
    }

    static Json withAuthor(Json json, Author author) {
        return json.with("time", Json.time(author.atMillis()))
                .with("actor", author.name())
                .with("via", Json.word(author.via()))
                .with("reason", author.reason());
    }

    static Map<String, Object> author(Author author) {
        return withAuthor(Json.object(), author).fields();
    }

    static Map<String, Object> change(AuditRecord.Item item) {
        return Json.object()
                .with("id", item.id())
                .with(
                        "fields",
                        Difference.between(item.before(), item.after()).stream()
                                .map(Difference::field)
                                .toList())
                .with("before", document(item.before()))
                .with("after", document(item.after()))
                .with("note", item.note())
                .fields();
    }

    static @Nullable Map<String, Object> document(@Nullable PolicyVersion policy) {
        return policy == null ? null : PolicyWriter.document(policy);
    }
}
