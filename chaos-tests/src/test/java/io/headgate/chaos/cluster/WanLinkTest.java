package io.headgate.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WanLinkTest {
    private static final Duration ONE_WAY = Duration.ofMillis(40);
    private static final int PATIENCE_MILLIS = 30_000;

    private final WanLink link = new WanLink(ONE_WAY);
    private Socket near;
    private Socket far;

    @BeforeEach
    void connect() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            server.setSoTimeout(PATIENCE_MILLIS);
            near = new Socket(InetAddress.getLoopbackAddress(), link.proxyTo(server.getLocalPort()));
            far = server.accept();
        }
        near.setSoTimeout(PATIENCE_MILLIS);
        far.setSoTimeout(PATIENCE_MILLIS);
    }

    @AfterEach
    void close() throws Exception {
        near.close();
        far.close();
        link.close();
    }

    @Test
    void delaysBothDirections() throws IOException {
        assertThat(timeToCross(near, far)).isGreaterThanOrEqualTo(ONE_WAY.minusMillis(1));
        assertThat(timeToCross(far, near)).isGreaterThanOrEqualTo(ONE_WAY.minusMillis(1));
    }

    @Test
    void aCutLinkHoldsBackBytesAndClosesUntilItHeals() throws IOException {
        link.cut();
        near.getOutputStream().write(new byte[] {1, 2});
        far.shutdownOutput();

        assertSilent(far);
        assertSilent(near);

        link.heal();

        assertThat(far.getInputStream().readNBytes(2)).containsExactly(1, 2);
        assertThat(near.getInputStream().read()).isEqualTo(-1);
    }

    private static Duration timeToCross(Socket from, Socket to) throws IOException {
        long start = System.nanoTime();
        from.getOutputStream().write(7);
        assertThat(to.getInputStream().read()).isEqualTo(7);
        return Duration.ofNanos(System.nanoTime() - start);
    }

    private static void assertSilent(Socket socket) throws IOException {
        socket.setSoTimeout((int) ONE_WAY.multipliedBy(5).toMillis());
        assertThatExceptionOfType(SocketTimeoutException.class).isThrownBy(socket.getInputStream()::read);
        socket.setSoTimeout(PATIENCE_MILLIS);
    }
}
