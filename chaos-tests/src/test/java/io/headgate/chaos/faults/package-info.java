/** The named faults, and their seeded mixes. */
@NullMarked
package io.headgate.chaos.faults;

import org.jspecify.annotations.NullMarked;
