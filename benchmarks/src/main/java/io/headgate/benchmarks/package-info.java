/** Headgate and its peers on the same work. */
@NullMarked
package io.headgate.benchmarks;

import org.jspecify.annotations.NullMarked;
