/** The headgate command: one class for each command, and the options that they share. */
@NullMarked
package io.headgate.cli;

import org.jspecify.annotations.NullMarked;
