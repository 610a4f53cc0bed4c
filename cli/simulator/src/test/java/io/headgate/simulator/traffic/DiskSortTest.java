package io.headgate.simulator.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskSortTest {
    private static final int SMALL_BATCH_BYTES = 1_000;

    private static List<Integer> positions(DiskSort sort) {
        List<Integer> positions = new ArrayList<>();
        sort.sorted()
                .forEachRemaining(
                        entry -> positions.add(ByteBuffer.wrap(entry.bytes()).getInt()));
        return positions;
    }

    private static void addAll(DiskSort sort, long[] keys) {
        for (int i = 0; i < keys.length; i++) {
            sort.add(keys[i], ByteBuffer.allocate(Integer.BYTES).putInt(i).array());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5, 20, 2_000})
    void equalKeysKeepTheirOrderAndItCanBeReadTwice(int count) {
        long[] keys = new Random(count).longs(count, -50, 50).toArray();
        List<Integer> expected = IntStream.range(0, count)
                .boxed()
                .sorted(Comparator.comparingLong(i -> keys[i]))
                .toList();
        try (DiskSort sort = new DiskSort(SMALL_BATCH_BYTES)) {
            addAll(sort, keys);

            assertThat(positions(sort)).isEqualTo(expected);
            assertThat(positions(sort)).isEqualTo(expected);
        }
    }

    @Test
    void inputThatIsInOrderNeedsOneFileHoweverLong() {
        try (DiskSort sort = new DiskSort(SMALL_BATCH_BYTES)) {
            addAll(sort, LongStream.range(0, 30_000).map(i -> i / 7).toArray());

            assertThat(positions(sort)).hasSize(30_000).isSorted();
            assertThat(sort.files()).isEqualTo(1);
        }
    }

    @Test
    void tooMuchDisorderIsRefusedWithAdvice() {
        try (DiskSort sort = new DiskSort(1)) {
            addAll(sort, LongStream.range(0, DiskSort.MAX_FILES).map(i -> -i).toArray());

            assertThatThrownBy(() -> sort.add(Long.MIN_VALUE, new byte[0]))
                    .isInstanceOf(InputException.class)
                    .hasMessageContaining("sort the trace by time");
        }
    }
}
