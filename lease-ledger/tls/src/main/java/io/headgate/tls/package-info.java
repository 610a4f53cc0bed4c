/** Certificates and tokens read from files that may change, and the names in certificates. */
@NullMarked
package io.headgate.tls;

import org.jspecify.annotations.NullMarked;
