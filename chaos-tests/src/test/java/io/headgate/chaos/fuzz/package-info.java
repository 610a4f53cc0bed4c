/** Seeded damage to the input of the parsers. */
@NullMarked
package io.headgate.chaos.fuzz;

import org.jspecify.annotations.NullMarked;
