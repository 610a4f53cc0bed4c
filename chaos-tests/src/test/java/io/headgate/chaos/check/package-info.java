/** The checkers, which judge a run from its recorded evidence alone. */
@NullMarked
package io.headgate.chaos.check;

import org.jspecify.annotations.NullMarked;
