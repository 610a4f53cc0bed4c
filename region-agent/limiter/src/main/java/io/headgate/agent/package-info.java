/**
 * The embeddable limiter. Applications need only {@code Limiter}, {@link io.headgate.agent.Request} and
 * {@link io.headgate.agent.Decision}.
 */
@NullMarked
package io.headgate.agent;

import org.jspecify.annotations.NullMarked;
