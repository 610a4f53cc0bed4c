/** The admin HTTP API. */
@NullMarked
package io.headgate.coordinator.http;

import org.jspecify.annotations.NullMarked;
