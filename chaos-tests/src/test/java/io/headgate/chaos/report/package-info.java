/** A run, for a person to look at. */
@NullMarked
package io.headgate.chaos.report;

import org.jspecify.annotations.NullMarked;
