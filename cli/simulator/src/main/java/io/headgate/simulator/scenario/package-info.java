/** Made-up traffic: short files of demand for each region over time. */
@NullMarked
package io.headgate.simulator.scenario;

import org.jspecify.annotations.NullMarked;
