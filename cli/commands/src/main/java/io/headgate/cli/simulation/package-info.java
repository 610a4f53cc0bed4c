/** Shows a simulation to its user: in the terminal, as JSON and as a page. */
@NullMarked
package io.headgate.cli.simulation;

import org.jspecify.annotations.NullMarked;
