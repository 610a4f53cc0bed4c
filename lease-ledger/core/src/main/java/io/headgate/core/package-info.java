/** The ledger, which enforces, and the leader, which decides. Neither has a clock, a thread, randomness or I/O. */
@NullMarked
package io.headgate.core;

import org.jspecify.annotations.NullMarked;
