/** The HTTP listener, health checks and metrics page that the agent and the coordinator share. */
@NullMarked
package io.headgate.serving;

import org.jspecify.annotations.NullMarked;
