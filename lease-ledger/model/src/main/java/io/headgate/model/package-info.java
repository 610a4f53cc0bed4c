/** Shares of a limit and their arithmetic. */
@NullMarked
package io.headgate.model;

import org.jspecify.annotations.NullMarked;
