/** The agent as a server: an HTTP front for one {@link io.headgate.agent.Limiter}. */
@NullMarked
package io.headgate.agent.server;

import org.jspecify.annotations.NullMarked;
