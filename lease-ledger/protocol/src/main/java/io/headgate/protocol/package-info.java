/** The gRPC services and the stored formats, over the model's types. No other package sees Protobuf. */
@NullMarked
package io.headgate.protocol;

import org.jspecify.annotations.NullMarked;
