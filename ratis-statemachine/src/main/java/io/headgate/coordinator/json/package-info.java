/** The JSON that the admin HTTP API and the commands both give. */
@NullMarked
package io.headgate.coordinator.json;

import org.jspecify.annotations.NullMarked;
