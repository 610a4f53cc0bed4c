package io.headgate.agent;

import java.util.Arrays;
import java.util.function.LongConsumer;

/**
 * The balances of the keys that have spent from a standing lease and not yet refilled: open addressing in one array,
 * three longs a key, up to a cap. A key that is absent has the floor's balance. Guarded by its shard's lock.
 */
final class KeyTable {
    private static final int WORDS = 3;
    private static final int FULL_AT = 1;
    private static final int SINCE = 2;
    /** The low bits of the time count the debits since, up to this many. */
    private static final long MOST_DEBITS = 0xffff;

    private static final int MIN_SLOTS = 8;

    /** One empty slot, never written: a table that tracks nothing has no array of its own. */
    private static final long[] UNUSED = new long[WORDS];

    private final int maxKeys;
    private long[] words = UNUSED;
    private int slots = 1;
    private int size;
    private int room;
    private long evictions;

    /** No evicted key was emptier than this, so none comes back with more than it left with. */
    private long floor;

    /** No key is emptier than this. */
    private long emptiest;

    private boolean emptiestLeft;

    KeyTable(int maxKeys) {
        this.maxKeys = maxKeys;
    }

    KeyTable copy() {
        KeyTable copy = new KeyTable(maxKeys);
        copy.words = words.clone();
        copy.slots = slots;
        copy.size = size;
        copy.room = room;
        copy.floor = floor;
        copy.emptiest = emptiest;
        copy.emptiestLeft = emptiestLeft;
        return copy;
    }

    KeyTable emptyLike() {
        return new KeyTable(maxKeys);
    }

    int size() {
        return size;
    }

    long evictions() {
        return evictions;
    }

    /** The index of the key, or of the empty slot that it would take. */
    int find(long key) {
        long[] table = words;
        int index = (int) (((key >>> 32) * slots) >>> 32) * WORDS;
        while (table[index] != key && table[index] != 0) {
            index = index + WORDS == table.length ? 0 : index + WORDS;
        }
        return index;
    }

    /** The balance at an index from {@link #find}, given the template's. */
    long fullAt(int index, long templateFullAt) {
        return Bucket.later(words[index] == 0 ? floor : words[index + FULL_AT], templateFullAt);
    }

    /** The balance of a key that is not tracked. */
    long untrackedFullAt(long templateFullAt) {
        return Bucket.later(floor, templateFullAt);
    }

    /** Records a debit, and returns when the key was last as full as the template. */
    long put(int index, long key, long fullAt, long templateFullAt, long nowNanos) {
        int at = index;
        if (words[at] == 0) {
            if (size >= room) {
                makeRoom(templateFullAt);
                at = find(key);
            }
            words[at] = key;
            words[at + SINCE] = nowNanos & ~MOST_DEBITS;
            size++;
        } else if (words[at + FULL_AT] - templateFullAt <= 0) {
            words[at + SINCE] = nowNanos & ~MOST_DEBITS;
        }
        words[at + SINCE] += debits(at) < MOST_DEBITS ? 1 : 0;
        words[at + FULL_AT] = fullAt;
        emptiest = Bucket.later(emptiest, fullAt);
        return words[at + SINCE] & ~MOST_DEBITS;
    }

    /** Takes back part of a tracked key's debits, and returns how much of them it had. */
    long lower(long key, long micros, long templateFullAt) {
        int index = find(key);
        long given = words[index] == 0 ? 0 : Math.max(0, Math.min(micros, words[index + FULL_AT] - templateFullAt));
        if (given > 0) {
            emptiestLeft |= words[index + FULL_AT] == emptiest;
            words[index + FULL_AT] -= given;
        }
        return given;
    }

    /** Makes every key as full as the template. The memory is kept until a sweep finds it unused. */
    void clear(long templateFullAt) {
        if (size > 0) {
            Arrays.fill(words, 0);
        }
        size = 0;
        floor = templateFullAt;
        emptiest = templateFullAt;
        emptiestLeft = false;
    }

    /** Whether so many keys that are not full fit without an eviction. */
    boolean canTrack(int keys) {
        return keys <= maxKeys - maxKeys / 8;
    }

    /** How many debits the key at this index has had since it was last as full as the template. */
    long debits(int index) {
        return words[index + SINCE] & MOST_DEBITS;
    }

    /** Forgets a key whose balance has moved to an account. */
    void remove(int index) {
        if (words[index] != 0) {
            emptiestLeft |= words[index + FULL_AT] == emptiest;
            words[index] = 0;
            size--;
            for (int at = next(index); words[at] != 0; at = next(at)) {
                reseat(words, at);
            }
        }
    }

    /** The balance of the emptiest key, tracked or not. */
    long emptiest(long templateFullAt) {
        if (emptiestLeft) {
            forgetUpTo(templateFullAt);
        }
        return Bucket.later(emptiest, templateFullAt);
    }

    /** How much less than the template each tracked key has, in no order. */
    long[] debts(long templateFullAt) {
        long[] debts = new long[size];
        int count = 0;
        for (int at = 0; at < words.length; at += WORDS) {
            if (words[at] != 0) {
                debts[count++] = words[at + FULL_AT] - templateFullAt;
            }
        }
        return debts;
    }

    void forEachEmptierThan(long fullAt, LongConsumer action) {
        for (int at = 0; at < words.length; at += WORDS) {
            if (words[at] != 0 && words[at + FULL_AT] - fullAt > 0) {
                action.accept(words[at]);
            }
        }
    }

    /** Forgets the keys that equal the template again, and gives back their memory. */
    void sweep(long templateFullAt) {
        forgetUpTo(templateFullAt);
        if (size == 0) {
            words = UNUSED;
            slots = 1;
            room = 0;
        } else if (size < slots / 8) {
            resize();
        }
    }

    private void makeRoom(long templateFullAt) {
        forgetUpTo(templateFullAt);
        if (size >= maxKeys - maxKeys / 8) {
            evict(templateFullAt);
        }
        if (size >= room * 2L / 3 && room < maxKeys) {
            resize();
        }
    }

    /** Evicts the fullest quarter, which lowers the floor least. */
    private void evict(long templateFullAt) {
        long[] debts = debts(templateFullAt);
        Arrays.sort(debts);
        forgetUpTo(templateFullAt + debts[debts.length / 4]);
        evictions += debts.length - size;
    }

    /** In place, so that steady churn allocates nothing. Starting at a gap keeps every probe sequence whole. */
    private void forgetUpTo(long fullAt) {
        floor = Bucket.later(floor, fullAt);
        emptiest = floor;
        emptiestLeft = false;
        int start = find(0);
        for (int at = next(start); at != start; at = next(at)) {
            if (words[at] != 0 && words[at + FULL_AT] - fullAt <= 0) {
                words[at] = 0;
                size--;
            } else if (words[at] != 0) {
                emptiest = Bucket.later(emptiest, words[at + FULL_AT]);
                reseat(words, at);
            }
        }
    }

    private void resize() {
        long[] old = words;
        room = (int) Math.min(maxKeys, Math.max(MIN_SLOTS, size * 7L / 4));
        slots = room + room / 3 + 1;
        words = new long[slots * WORDS];
        for (int at = 0; at < old.length; at += WORDS) {
            if (old[at] != 0) {
                reseat(old, at);
            }
        }
    }

    private void reseat(long[] from, int index) {
        long key = from[index];
        from[index] = 0;
        int to = find(key);
        words[to] = key;
        words[to + FULL_AT] = from[index + FULL_AT];
        words[to + SINCE] = from[index + SINCE];
    }

    private int next(int index) {
        return index + WORDS == words.length ? 0 : index + WORDS;
    }
}
