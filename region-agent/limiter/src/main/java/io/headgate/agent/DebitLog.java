package io.headgate.agent;

import io.headgate.model.stream.Comeback;

/** One key's debits that still count, oldest first, in a ring. Neither end of it is ever an entry of zero. */
final class DebitLog {
    /** A time and an amount for each entry. */
    private long[] words = new long[2];

    private int head;
    private int size;

    boolean isEmpty() {
        return size == 0;
    }

    void add(long atNanos, long micros) {
        if (size > 0 && atNanos - timeAt(size - 1) <= 0) {
            words[index(size - 1) + 1] += micros;
            return;
        }
        if (2 * size == words.length) {
            repack();
        }
        int at = index(size++);
        words[at] = atNanos;
        words[at + 1] = micros;
    }

    /** Removes the debits made by then, and returns their sum. */
    long dropUpTo(long nanos) {
        long micros = 0;
        while (size > 0 && (timeAt(0) - nanos <= 0 || microsAt(0) == 0)) {
            micros += microsAt(0);
            head = index(1);
            size--;
        }
        return micros;
    }

    /** Takes up to {@code micros} from the entry for a debit at that time, and returns how much. */
    long strike(long spentAtNanos, long slotNanos, long micros) {
        int low = 0;
        for (int high = size; low < high; ) {
            int middle = (low + high) >>> 1;
            if (timeAt(middle) - spentAtNanos < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (low == size || timeAt(low) - spentAtNanos >= slotNanos) {
            return 0;
        }
        long struck = Math.min(micros, microsAt(low));
        words[index(low) + 1] -= struck;
        dropUpTo(timeAt(0) - 1);
        while (size > 0 && microsAt(size - 1) == 0) {
            size--;
        }
        return struck;
    }

    /** How far {@code edgeNanos} must advance to pass so many micros, or Long.MAX_VALUE if there are not so many. */
    long nanosUntilAged(long micros, long edgeNanos) {
        long sum = 0;
        for (int i = 0; i < size; i++) {
            sum += microsAt(i);
            if (sum >= micros) {
                return Math.max(0, timeAt(i) - edgeNanos);
            }
        }
        return Long.MAX_VALUE;
    }

    Comeback comeback(long edgeNanos) {
        return size == 0
                ? Comeback.NONE
                : new Comeback(Math.max(0, timeAt(0) - edgeNanos), Math.max(0, timeAt(size - 1) - edgeNanos));
    }

    /** Leaves out what has been struck, so that one long hold does not keep every later one's entry. */
    private void repack() {
        int live = 0;
        for (int i = 0; i < size; i++) {
            live += microsAt(i) == 0 ? 0 : 1;
        }
        long[] packed = new long[4 * live];
        int at = 0;
        for (int i = 0; i < size; i++) {
            if (microsAt(i) != 0) {
                packed[at++] = timeAt(i);
                packed[at++] = microsAt(i);
            }
        }
        words = packed;
        head = 0;
        size = live;
    }

    private long timeAt(int position) {
        return words[index(position)];
    }

    private long microsAt(int position) {
        return words[index(position) + 1];
    }

    private int index(int position) {
        int at = head + 2 * position;
        return at >= words.length ? at - words.length : at;
    }
}
