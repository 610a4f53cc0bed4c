/** What every HTTP front does alike: how a path becomes a route, and a decision a status and headers. */
@NullMarked
package io.headgate.agent.http;

import org.jspecify.annotations.NullMarked;
