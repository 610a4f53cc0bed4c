/** Rate limits for a gRPC server, from an embedded {@link io.headgate.agent.Limiter}. */
@NullMarked
package io.headgate.agent.grpc;

import org.jspecify.annotations.NullMarked;
