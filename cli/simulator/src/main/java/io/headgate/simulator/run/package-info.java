/** Plays traffic and faults through a simulated cluster, beside an ideal limiter and two baselines. */
@NullMarked
package io.headgate.simulator.run;

import org.jspecify.annotations.NullMarked;
