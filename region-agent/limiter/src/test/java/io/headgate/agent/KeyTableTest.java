package io.headgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyTableTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 7, 40, 10_000})
    void keyNeverHasMoreThanItWouldInAnUnboundedMapAndTheSameUntilEviction(int maxKeys) {
        SplittableRandom random = new SplittableRandom(maxKeys);
        long[] keys = random.longs(300).toArray();
        KeyTable table = new KeyTable(maxKeys);
        Map<Long, Long> oracle = new HashMap<>();
        long template = 0;
        for (int step = 0; step < 50_000; step++) {
            template += random.nextInt(3);
            long key = keys[random.nextInt(keys.length)];
            int index = table.find(key);
            long fullAt = table.fullAt(index, template);
            long exact = Math.max(template, oracle.getOrDefault(key, 0L));
            assertThat(fullAt).isBetween(exact, table.evictions() == 0 ? exact : Long.MAX_VALUE);
            switch (random.nextInt(100)) {
                case 0 -> table.sweep(template);
                case 1, 2, 3 -> {
                    table.remove(index);
                    oracle.remove(key);
                }
                case 4 ->
                    assertThat(table.emptiest(template))
                            .isGreaterThanOrEqualTo(oracle.values().stream().reduce(template, Math::max));
                default -> {
                    fullAt += random.nextInt(200);
                    table.put(index, key, fullAt, template, step);
                    oracle.put(key, fullAt);
                }
            }
            assertThat(table.size()).isLessThanOrEqualTo(maxKeys);
        }
        assertThat(table.evictions() > 0).isEqualTo(maxKeys < keys.length);
    }
}
