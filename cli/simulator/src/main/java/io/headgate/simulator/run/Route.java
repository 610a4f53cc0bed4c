package io.headgate.simulator.run;

/**
 * Where a request is sent.
 *
 * @param region its position among the setup's regions
 * @param seat the position of the agent in that region
 * @param agentName different for each run of an agent
 */
record Route(int region, int seat, String regionName, String agentName) {}
