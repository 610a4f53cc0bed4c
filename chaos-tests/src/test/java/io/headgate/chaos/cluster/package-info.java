/** Coordinators and agents as local processes or in containers, the network between them, and the faults done to them. */
@NullMarked
package io.headgate.chaos.cluster;

import org.jspecify.annotations.NullMarked;
