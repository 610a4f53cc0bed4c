/** The ledger on Ratis, and the loop that lets a Raft leader step the ledger's leader. */
@NullMarked
package io.headgate.coordinator.raft;

import org.jspecify.annotations.NullMarked;
