/** Reads recorded requests from CSV, JSON Lines and access logs. */
@NullMarked
package io.headgate.simulator.trace;

import org.jspecify.annotations.NullMarked;
