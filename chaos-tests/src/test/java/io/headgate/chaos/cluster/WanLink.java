package io.headgate.chaos.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * One region's network: TCP proxies on loopback that delay every byte. While it is cut, nothing arrives, not even a
 * close, and neither side is told. What was held back arrives once it heals, as TCP would send it again.
 *
 * <p>Each direction of a connection has one thread that reads and one that writes. Any thread may cut and heal.
 */
final class WanLink implements AutoCloseable {
    private static final int CHUNK_BYTES = 16_384;

    /** Past this, the reader stops and the sender feels back-pressure. */
    private static final int MAX_HELD_CHUNKS = 4_096;

    private final long oneWayNanos;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<AutoCloseable> sockets = ConcurrentHashMap.newKeySet();
    private boolean cut;

    /** No bytes means the end of the stream. */
    private static final class Chunk {
        final byte[] bytes;
        final long dueNanos;

        Chunk(byte[] bytes, long dueNanos) {
            this.bytes = bytes;
            this.dueNanos = dueNanos;
        }
    }

    WanLink(Duration oneWay) {
        oneWayNanos = oneWay.toNanos();
    }

    /** Opens a proxy to a loopback port, and returns the proxy's own port. */
    int proxyTo(int targetPort) throws IOException {
        ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        sockets.add(listener);
        inBackground(() -> {
            while (!listener.isClosed()) {
                Socket near = listener.accept();
                sockets.add(near);
                inBackground(() -> connect(near, targetPort));
            }
        });
        return listener.getLocalPort();
    }

    synchronized void cut() {
        cut = true;
    }

    synchronized void heal() {
        cut = false;
        notifyAll();
    }

    @Override
    public void close() throws Exception {
        threads.shutdownNow();
        for (AutoCloseable socket : sockets) {
            socket.close();
        }
    }

    private void connect(Socket near, int targetPort) throws Exception {
        try (near) {
            // Loopback connects at once. A real handshake, or its refusal, takes a round trip.
            awaitArrival(System.nanoTime() + 2 * oneWayNanos);
            try (Socket far = new Socket(InetAddress.getLoopbackAddress(), targetPort)) {
                sockets.add(far);
                Future<?> outward = carry(near, far);
                carry(far, near).get();
                outward.get();
            }
        }
    }

    private Future<?> carry(Socket from, Socket to) throws IOException {
        to.setTcpNoDelay(true);
        BlockingQueue<Chunk> inFlight = new ArrayBlockingQueue<>(MAX_HELD_CHUNKS);
        inBackground(() -> {
            try {
                byte[] buffer = new byte[CHUNK_BYTES];
                for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                    inFlight.put(new Chunk(Arrays.copyOf(buffer, count), System.nanoTime() + oneWayNanos));
                }
            } finally {
                inFlight.put(new Chunk(new byte[0], System.nanoTime() + oneWayNanos));
            }
        });
        return threads.submit(() -> {
            Chunk chunk;
            do {
                chunk = inFlight.take();
                awaitArrival(chunk.dueNanos);
                to.getOutputStream().write(chunk.bytes);
            } while (chunk.bytes.length > 0);
            to.shutdownOutput();
            return null;
        });
    }

    private void awaitArrival(long dueNanos) throws InterruptedException {
        TimeUnit.NANOSECONDS.sleep(dueNanos - System.nanoTime());
        synchronized (this) {
            while (cut) {
                wait();
            }
        }
    }

    private interface SocketWork {
        void run() throws Exception;
    }

    private void inBackground(SocketWork work) {
        threads.execute(() -> {
            try {
                work.run();
            } catch (Exception ended) {
                // A killed peer or a closed link ends the connection. Both ends see that on their own sockets.
            }
        });
    }
}
