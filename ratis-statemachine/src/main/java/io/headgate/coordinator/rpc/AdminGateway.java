package io.headgate.coordinator.rpc;

import io.headgate.model.access.Credential;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.Rpc;
import java.util.concurrent.CompletableFuture;

/** Runs an admin operation on the leader, whichever coordinator that is. */
public interface AdminGateway {
    /** It completes in bounded time, perhaps under the ledger's lock. Failures are {@link AdminException}s. */
    <Q, A> CompletableFuture<A> call(Rpc<Q, A> rpc, Credential credential, Q request);
}
