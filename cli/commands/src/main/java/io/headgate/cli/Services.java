package io.headgate.cli;

import io.headgate.model.StartupException;
import java.io.PrintWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;

/**
 * What a server command has started. The main thread starts things and then waits. SIGTERM or SIGINT runs the shutdown
 * hook, which closes them, the last one first. The lock makes the hook wait for a start that is under way.
 */
final class Services {
    private final PrintWriter err;
    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile boolean stopping;

    private Services(PrintWriter err) {
        this.err = err;
    }

    /** Returns when the process is told to stop. If {@code startup} throws, what it had started is closed. */
    static void runUntilStopped(CommandSpec command, Consumer<Services> startup) {
        Services services = new Services(command.commandLine().getErr());
        Runtime.getRuntime().addShutdownHook(new Thread(services::stop, "headgate-stop"));
        try {
            startup.accept(services);
            services.closed.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            // A signal during start-up makes the next step fail, which is no fault to report.
            if (!services.stopping) {
                throw e;
            }
        } finally {
            services.stop();
        }
    }

    synchronized <T extends AutoCloseable> T start(Supplier<T> starter) {
        if (stopping) {
            throw new StartupException("stopped while starting");
        }
        T service = starter.get();
        started.push(service);
        return service;
    }

    private void stop() {
        stopping = true;
        synchronized (this) {
            while (!started.isEmpty()) {
                try {
                    started.pop().close();
                } catch (Exception e) {
                    Failures.say(err, "did not stop cleanly: " + e);
                }
            }
        }
        closed.countDown();
    }
}
