/** The gRPC services. They use the copy of gRPC inside Ratis, so that the same code serves the Raft port too. */
@NullMarked
package io.headgate.coordinator.rpc;

import org.jspecify.annotations.NullMarked;
