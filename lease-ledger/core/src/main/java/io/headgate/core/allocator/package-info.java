/**
 * Decides where capacity should be. These are pure functions of estimates, and know nothing of the ledger: a mistake
 * here wastes capacity or round trips, and cannot break the ceiling.
 */
@NullMarked
package io.headgate.core.allocator;

import org.jspecify.annotations.NullMarked;
