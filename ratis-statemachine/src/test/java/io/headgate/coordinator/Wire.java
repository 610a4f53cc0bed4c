package io.headgate.coordinator;

import static io.headgate.coordinator.Fixtures.ANY_PORT;

import io.headgate.model.Endpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;

/** A one-way route to a port. While it is cut it drops every byte and closes nothing, as a partition does. */
final class Wire implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Socket> stranded = ConcurrentHashMap.newKeySet();
    private volatile boolean cut;

    Wire(Endpoint target) throws IOException {
        listener.bind(ANY_PORT.loopbackAddress());
        threads.execute(() -> {
            while (!listener.isClosed()) {
                connect(target);
            }
        });
    }

    Endpoint address() {
        return new Endpoint(ANY_PORT.host(), listener.getLocalPort());
    }

    void cut() {
        cut = true;
    }

    /** The connections that exist carry nothing from now on, as when TCP has backed off. New ones work. */
    void strand() {
        stranded.addAll(sockets);
    }

    /** Connections that have lost bytes are of no more use, so they are closed. */
    void heal() {
        if (cut) {
            cut = false;
            sockets.forEach(this::drop);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        sockets.forEach(this::drop);
        threads.shutdown();
    }

    private void connect(Endpoint target) {
        Socket near = new Socket();
        try {
            near = listener.accept();
            pumpBothWays(near, new Socket(target.loopbackAddress().getAddress(), target.port()));
        } catch (IOException | RejectedExecutionException e) {
            drop(near);
        }
    }

    private void pumpBothWays(Socket near, Socket far) {
        sockets.addAll(List.of(near, far));
        threads.execute(() -> pump(near, far));
        threads.execute(() -> pump(far, near));
    }

    private void pump(Socket from, Socket to) {
        byte[] buffer = new byte[16 << 10];
        try {
            to.setTcpNoDelay(true);
            for (int n = from.getInputStream().read(buffer);
                    n >= 0;
                    n = from.getInputStream().read(buffer)) {
                if (!cut && !stranded.contains(from)) {
                    to.getOutputStream().write(buffer, 0, n);
                }
            }
        } catch (IOException e) {
            drop(from);
        }
        if (!cut) {
            drop(to);
        }
    }

    private void drop(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
