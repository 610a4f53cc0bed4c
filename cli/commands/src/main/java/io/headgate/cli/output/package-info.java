/** What commands print: tables for people and JSON for scripts. */
@NullMarked
package io.headgate.cli.output;

import org.jspecify.annotations.NullMarked;
