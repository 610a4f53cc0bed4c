/** What the Raft log and the snapshots hold. */
@NullMarked
package io.headgate.model.log;

import org.jspecify.annotations.NullMarked;
