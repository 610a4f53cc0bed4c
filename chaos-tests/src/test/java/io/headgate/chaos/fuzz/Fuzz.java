package io.headgate.chaos.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Feeds a parser damaged inputs. It must accept each, or refuse it with its documented exception, and never hang. */
public final class Fuzz {
    private static final int INPUTS = Integer.getInteger("fuzz.inputs", 2_000);
    private static final long FIRST_SEED = Long.getLong("first.seed", 0);
    private static final int INPUTS_PER_DEADLINE = 100;
    private static final Duration HANG = Duration.ofSeconds(60);
    private static final int SHOWN_CHARS = 2_000;
    private static final Pattern UNPRINTABLE = Pattern.compile("[^ -~\\n]");

    /** Reads one input, and may check what it has read. */
    public interface Parser {
        void read(byte[] input) throws Exception;
    }

    private final Mutator mutator;
    private final Parser parser;
    private final Predicate<Throwable> isRefusal;
    private final Map<String, String> crashes = new TreeMap<>();
    private final AtomicLong seed = new AtomicLong(FIRST_SEED);
    private int refused;

    private Fuzz(List<String> samples, Predicate<Throwable> isRefusal, Parser parser) {
        this.mutator = new Mutator(samples);
        this.isRefusal = isRefusal;
        this.parser = parser;
    }

    /** Every sample must be valid. */
    public static void bytes(List<String> samples, Class<? extends Exception> refusal, Parser parser) throws Exception {
        new Fuzz(samples, refusal::isInstance, parser).run(samples);
    }

    /** For a parser of one value. The JDK's own NumberFormatException is no message for an author. */
    static void text(List<String> samples, Consumer<String> parser) throws Exception {
        new Fuzz(
                        samples,
                        thrown -> thrown instanceof IllegalArgumentException
                                && !(thrown instanceof NumberFormatException),
                        input -> parser.accept(new String(input, UTF_8)))
                .run(samples);
    }

    private void run(List<String> samples) throws Exception {
        for (String sample : samples) {
            parser.read(sample.getBytes(UTF_8));
        }
        long end = FIRST_SEED + INPUTS;
        while (seed.get() < end) {
            long until = Math.min(end, seed.get() + INPUTS_PER_DEADLINE);
            assertTimeoutPreemptively(HANG, () -> feedUntil(until), () -> "a hang at " + current());
        }
        assertThat(crashes).as("the first input of each kind of crash").isEmpty();
        assertThat(refused).as("refused inputs").isStrictlyBetween(0, INPUTS);
    }

    private void feedUntil(long endSeed) {
        for (; seed.get() < endSeed; seed.incrementAndGet()) {
            try {
                parser.read(mutator.input(seed.get()));
            } catch (Exception | AssertionError | StackOverflowError thrown) {
                if (isRefusal.test(thrown)) {
                    refused++;
                } else {
                    crashes.computeIfAbsent(
                            kindOf(thrown), kind -> current() + shown(String.valueOf(thrown.getMessage())));
                }
            }
        }
    }

    private static String kindOf(Throwable thrown) {
        return thrown.getClass().getName() + " in "
                + Stream.of(thrown.getStackTrace())
                        .filter(frame -> frame.getClassName().startsWith("io.headgate."))
                        .findFirst()
                        .map(StackTraceElement::toString)
                        .orElse("a library");
    }

    private String current() {
        return "seed " + seed + ":\n" + shown(new String(mutator.input(seed.get()), UTF_8));
    }

    private static String shown(String text) {
        return UNPRINTABLE
                        .matcher(text.substring(0, Math.min(text.length(), SHOWN_CHARS)))
                        .replaceAll(found -> "<U+%04X>".formatted(found.group().codePointAt(0)))
                + "\n";
    }
}
