/** Rate limits for a Jakarta servlet application, from an embedded {@link io.headgate.agent.Limiter}. */
@NullMarked
package io.headgate.agent.servlet;

import org.jspecify.annotations.NullMarked;
