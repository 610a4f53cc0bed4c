package io.headgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.scripted.ScriptedCoordinator;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class LimiterCallbacksTest {
    @Test
    void thereIsNoRoomAtTheCapUntilADecisionIsDeliveredEvenIfItsCallerHasGivenUp() {
        LimiterCallbacks callbacks = new LimiterCallbacks(1);
        CompletableFuture<Decision> late = new CompletableFuture<>();
        callbacks.relay(late).cancel(false);
        assertThat(callbacks.hasRoom()).isFalse();

        late.complete(new Decision());
        ScriptedCoordinator.await(callbacks::hasRoom);
    }
}
