/** Policies as people write them: YAML and JSON. */
@NullMarked
package io.headgate.policyfile;

import org.jspecify.annotations.NullMarked;
