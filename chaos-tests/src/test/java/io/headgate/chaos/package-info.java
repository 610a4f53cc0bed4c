/** Scenarios that run real processes under faults, and judge them by what their clients saw. */
@NullMarked
package io.headgate.chaos;

import org.jspecify.annotations.NullMarked;
