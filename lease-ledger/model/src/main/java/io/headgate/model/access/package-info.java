/** Who is calling, and what they may do. */
@NullMarked
package io.headgate.model.access;

import org.jspecify.annotations.NullMarked;
