/** The policies and the HTTP traffic of a run. */
@NullMarked
package io.headgate.chaos.workload;

import org.jspecify.annotations.NullMarked;
