/** What an agent and the leader say to each other. */
@NullMarked
package io.headgate.model.stream;

import org.jspecify.annotations.NullMarked;
