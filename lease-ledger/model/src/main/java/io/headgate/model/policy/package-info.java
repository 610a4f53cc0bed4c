/** Policies and the rules that make one valid. */
@NullMarked
package io.headgate.model.policy;

import org.jspecify.annotations.NullMarked;
