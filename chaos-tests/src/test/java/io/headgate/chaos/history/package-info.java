/** What clients asked and were told, and what follows from it. */
@NullMarked
package io.headgate.chaos.history;

import org.jspecify.annotations.NullMarked;
