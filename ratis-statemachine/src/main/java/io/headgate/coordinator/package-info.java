/** One coordinator node: how it is configured, started and stopped. */
@NullMarked
package io.headgate.coordinator;

import org.jspecify.annotations.NullMarked;
