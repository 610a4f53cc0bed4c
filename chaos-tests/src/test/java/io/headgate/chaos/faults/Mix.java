package io.headgate.chaos.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** An endless, seeded sequence of episodes. It deals from a shuffled deck, so every fault comes before any repeats. */
public final class Mix {
    private final Random random;
    private final List<Fault> faults;
    private final List<Fault> deck = new ArrayList<>();

    public Mix(long seed, List<Fault> faults) {
        this.random = new Random(seed);
        this.faults = faults;
    }

    /** One fault or, two times in three, two that overlap. */
    public List<Fault> next() {
        if (deck.isEmpty()) {
            deck.addAll(faults);
            Collections.shuffle(deck, random);
        }
        Fault first = deck.remove(0);
        Optional<Fault> second =
                deck.stream().filter(fault -> fault.canFollow(first)).findFirst();
        if (random.nextInt(3) == 0 || second.isEmpty()) {
            return List.of(first);
        }
        deck.remove(second.get());
        return List.of(first, second.get());
    }
}
