/** The production ledger, leader and agents on one thread, with a simulated clock and network. A seed replays exactly. */
@NullMarked
package io.headgate.simulator.cluster;

import org.jspecify.annotations.NullMarked;
