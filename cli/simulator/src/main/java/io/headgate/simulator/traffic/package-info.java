/** The requests that a simulation is fed, whatever their source. */
@NullMarked
package io.headgate.simulator.traffic;

import org.jspecify.annotations.NullMarked;
