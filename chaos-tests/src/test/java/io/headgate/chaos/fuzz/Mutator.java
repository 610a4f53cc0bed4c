package io.headgate.chaos.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Damages valid inputs. It works on strings of one character a byte, so that it can also break the encoding. */
final class Mutator {
    private static final int MOST_MUTATIONS = 4;
    private static final int LONGEST_SPAN = 24;

    /** Enough to overflow the stack of a recursive parser or pattern. */
    private static final int MANY_REPEATS = 5_000;

    private static final Pattern WORD = Pattern.compile("[0-9]+|[A-Za-z_]+");

    private static final List<String> AWKWARD = Stream.of(
                    "0 1 -1 -0 +1 00 0.0 .5 0.001 1e99 1e-99 1e999999999 1e-999999999 NaN Infinity .inf 0x10 1,000 1_000",
                    "255 256 65536 2147483647 2147483648 1000000000000 9223372036854775807 9223372036854775808",
                    "-9223372036854775808 999999999999999999999999999999 ms s d w 366d 3650d /s per null true ~ digest:",
                    "{ } [ ] {} [] [[ , : :: - ? * ** & &a *a <<: !!binary !x | > # % @ + / . ; \" ' \\ \\u0000 \\ud800 ---",
                    "\n \r \r\n \t \0 \u001b \u00a0 \u0085 \u2028 \ufeff \u0130 \u0663 \u00e9 \ud83d\udea6")
            .flatMap(line -> Pattern.compile(" ").splitAsStream(line))
            .map(Mutator::bytesOf)
            .toList();

    private final List<String> samples;

    Mutator(List<String> samples) {
        this.samples = samples.stream().map(Mutator::bytesOf).toList();
    }

    byte[] input(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        String input = oneOf(samples, random);
        for (int left = 1 + random.nextInt(1 + random.nextInt(MOST_MUTATIONS)); left > 0; left--) {
            input = random.nextBoolean() ? withAnotherWord(input, random) : withAnotherSpan(input, random);
        }
        return input.getBytes(ISO_8859_1);
    }

    /** Mostly keeps the syntax, and so reaches the checks of values. */
    private String withAnotherWord(String input, SplittableRandom random) {
        List<MatchResult> words = WORD.matcher(input).results().toList();
        if (words.isEmpty()) {
            return input;
        }
        MatchResult word = oneOf(words, random);
        String other = random.nextInt(4) == 0 ? oneOf(words, random).group() : oneOf(AWKWARD, random);
        return input.substring(0, word.start()) + other + input.substring(word.end());
    }

    private String withAnotherSpan(String input, SplittableRandom random) {
        int from = random.nextInt(input.length() + 1);
        String span = spanOf(input, from, random);
        String sample = oneOf(samples, random);
        String rest = input.substring(from + span.length());
        String changed = switch (random.nextInt(12)) {
            case 0 -> "";
            case 1 -> span.repeat(MANY_REPEATS) + rest;
            case 2 -> span + span + rest;
            case 3, 4 -> rest;
            case 5, 6 -> (char) random.nextInt(256) + span + rest;
            case 7, 8 -> spanOf(sample, random.nextInt(sample.length()), random) + rest;
            default -> oneOf(AWKWARD, random) + span + rest;
        };
        return input.substring(0, from) + changed;
    }

    private static String spanOf(String text, int from, SplittableRandom random) {
        return text.substring(
                from, Math.min(text.length(), from + 1 + random.nextInt(1 + random.nextInt(LONGEST_SPAN))));
    }

    private static <T> T oneOf(List<T> choices, SplittableRandom random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String bytesOf(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }
}
