package io.headgate.tls;

import io.headgate.model.StartupException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A value made from some files, and made again when they change. They are read when the value is asked for, at most
 * once a second, so there is no thread to stop. Files that are unusable, as they are halfway through a renewal, leave
 * the last good value in place. Any thread may call it.
 */
final class Reloading<T> implements Supplier<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Tls.class);
    private static final long READ_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final List<Path> paths;
    private final Function<List<SecretFile>, T> parser;
    private List<SecretFile> contents;
    private T value;
    private long readAtNanos = System.nanoTime();
    private @Nullable String lastProblem;

    /** Throws {@link StartupException} if the files are unusable now. */
    Reloading(List<Path> paths, Function<List<SecretFile>, T> parser) {
        this.paths = paths;
        this.parser = parser;
        this.contents = read(paths);
        this.value = parser.apply(contents);
    }

    @Override
    public synchronized T get() {
        if (System.nanoTime() - readAtNanos >= READ_EVERY_NANOS) {
            reload();
            readAtNanos = System.nanoTime();
        }
        return value;
    }

    private void reload() {
        try {
            List<SecretFile> latest = read(paths);
            if (!latest.equals(contents)) {
                value = parser.apply(latest);
                contents = latest;
                LOG.info("Reloaded {}", paths.get(0));
            }
            lastProblem = null;
        } catch (StartupException e) {
            if (!String.valueOf(e.getMessage()).equals(lastProblem)) {
                lastProblem = e.getMessage();
                LOG.warn("Keeping what was loaded before: {}", lastProblem);
            }
        }
    }

    private static List<SecretFile> read(List<Path> paths) {
        return paths.stream().map(SecretFile::read).toList();
    }
}
