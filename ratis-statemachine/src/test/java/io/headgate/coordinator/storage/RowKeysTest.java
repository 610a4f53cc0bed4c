package io.headgate.coordinator.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.AccountId;
import io.headgate.model.log.Row;
import io.headgate.model.log.RowKey;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RowKeysTest {
    @Test
    void keysSortInTheOrderOfRestoring() {
        List<RowKey> ordered = List.of(
                new RowKey.OfLedger(),
                new RowKey.OfPolicy("a"),
                new RowKey.OfHolder(2),
                new RowKey.OfHolder(256),
                new RowKey.OfAccount(AccountId.template("a")),
                new RowKey.OfAccount(new AccountId("a", -1)),
                new RowKey.OfAccount(AccountId.template("a-")),
                new RowKey.OfEvent(2, 127),
                new RowKey.OfEvent(2, 128),
                new RowKey.OfEvent(2, 256),
                new RowKey.OfEvent(3, 1),
                new RowKey.OnShelf(RowKey.Shelf.REVISION, "a", 255),
                new RowKey.OnShelf(RowKey.Shelf.REVISION, "a", 256),
                new RowKey.OnShelf(RowKey.Shelf.REVISION, "a-", 1),
                new RowKey.OnShelf(RowKey.Shelf.PENDING, "a", 0),
                new RowKey.OnShelf(RowKey.Shelf.BLOCK, "a", 0),
                new RowKey.OnShelf(RowKey.Shelf.TOKEN, "a", 0),
                new RowKey.OnShelf(RowKey.Shelf.AUDIT, "", 1),
                new RowKey.OnShelf(RowKey.Shelf.PART, "a", 1));

        assertThat(ordered.stream().map(RowKeys::of).map(HexFormat.of()::formatHex))
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(ordered.stream()
                        .map(key -> key instanceof RowKey.OnShelf row
                                ? row.shelf().name()
                                : key.getClass().getSimpleName().replace("Of", ""))
                        .map(name -> name.toLowerCase(Locale.ROOT) + "row")
                        .distinct())
                .containsExactlyElementsOf(Stream.of(Row.class.getPermittedSubclasses())
                        .map(kind -> kind.getSimpleName().toLowerCase(Locale.ROOT))
                        .toList());
    }
}
