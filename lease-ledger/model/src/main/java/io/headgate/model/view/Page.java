package io.headgate.model.view;

import java.util.List;

/**
 * Part of a list.
 *
 * @param next the cursor that gives the next page, or empty on the last
 */
public record Page<T>(List<T> items, String next) {
    public static final int MAX_ITEMS = 10_000;
}
