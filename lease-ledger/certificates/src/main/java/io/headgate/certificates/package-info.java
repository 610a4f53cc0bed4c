/** A certificate authority for a cluster. */
@NullMarked
package io.headgate.certificates;

import org.jspecify.annotations.NullMarked;
