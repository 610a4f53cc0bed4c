package io.headgate.coordinator.raft;

import io.headgate.coordinator.storage.RowPages;
import io.headgate.coordinator.storage.RowStore;
import io.headgate.protocol.PeerReport;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * The digest of this replica's rows at the latest comparison. A later one cuts an earlier one short, so replaying a log
 * that has many costs one. The state machine begins them, a thread of its own reads the rows, and any thread may ask.
 */
final class Digests implements AutoCloseable {
    private final Consumer<Throwable> halt;
    private final ExecutorService reader = Executors.newSingleThreadExecutor(RaftNode.daemon("digest"));
    private final AtomicReference<PeerReport.Digest> latest = new AtomicReference<>(PeerReport.Digest.NONE);

    Digests(Consumer<Throwable> halt) {
        this.halt = halt;
    }

    PeerReport.Digest latest() {
        return Objects.requireNonNull(latest.get());
    }

    void begin(long id, long index, CompletableFuture<RowStore.View> rows) {
        PeerReport.Digest begun = new PeerReport.Digest(id, index, "");
        latest.set(begun);
        reader.execute(() -> {
            try (RowStore.View view = rows.join()) {
                RowPages unlessOvertaken = after -> {
                    if (!latest().equals(begun)) {
                        throw new CancellationException();
                    }
                    return view.page(after);
                };
                latest.compareAndSet(begun, new PeerReport.Digest(id, index, unlessOvertaken.digest()));
            } catch (CancellationException e) {
                latest.compareAndSet(begun, PeerReport.Digest.NONE);
            } catch (IOException | RuntimeException e) {
                halt.accept(e);
            }
        });
    }

    @Override
    public void close() {
        reader.shutdown();
    }
}
