/** What operators read from the ledger. */
@NullMarked
package io.headgate.model.view;

import org.jspecify.annotations.NullMarked;
