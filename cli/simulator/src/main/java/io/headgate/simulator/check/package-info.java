/** Judges of admissions. They use only the JDK, so a mistake in the product's arithmetic cannot hide in them too. */
@NullMarked
package io.headgate.simulator.check;

import org.jspecify.annotations.NullMarked;
