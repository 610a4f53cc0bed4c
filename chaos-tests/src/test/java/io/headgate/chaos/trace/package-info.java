/** Recorded traffic, read from files and replayed. */
@NullMarked
package io.headgate.chaos.trace;

import org.jspecify.annotations.NullMarked;
