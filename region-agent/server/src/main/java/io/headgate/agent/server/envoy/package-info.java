/** The agent as Envoy's rate limit service: gRPC with health checks, {@code /json} and {@code /healthcheck}. */
@NullMarked
package io.headgate.agent.server.envoy;

import org.jspecify.annotations.NullMarked;
