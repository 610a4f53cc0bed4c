package io.headgate.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.model.policy.Rollout;
import io.headgate.model.policy.Window;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Random values of any model type, built by reflection. A variant or field that is added to the model is therefore in
 * the samples at once, and fails the round trip until it is mapped.
 */
final class Samples {
    private static final int MAX_ATTEMPTS = 1_000;
    private static final List<String> TEXTS = List.of("a", "eu-west", "paid.api", "tenant", "7", "Zürich 東京 🚦", "");

    private final Random random;

    Samples(long seed) {
        random = new Random(seed);
    }

    /** A value of each variant, if the type is sealed, or else one value. */
    <T> List<T> everyVariant(Class<T> type) {
        Class<?>[] variants = type.isSealed() ? type.getPermittedSubclasses() : new Class<?>[] {type};
        return Stream.of(variants).map(variant -> type.cast(of(variant))).toList();
    }

    private Object of(Type type) {
        if (type instanceof ParameterizedType list) {
            return Stream.generate(() -> of(list.getActualTypeArguments()[0]))
                    .limit(random.nextInt(4))
                    .toList();
        }
        Class<?> kind = (Class<?>) type;
        if (kind == long.class) {
            return random.nextInt(4) == 0 ? random.nextLong() : (long) random.nextInt(1_000_000);
        } else if (kind == int.class) {
            return random.nextInt(60_000);
        } else if (kind == double.class) {
            return random.nextDouble();
        } else if (kind == boolean.class) {
            return random.nextBoolean();
        } else if (kind == String.class) {
            return pick(TEXTS);
        } else if (kind == OptionalLong.class) {
            return pick(List.of(OptionalLong.empty(), OptionalLong.of(0), OptionalLong.of(random.nextLong())));
        } else if (kind == ByteString.class) {
            return ByteString.copyFromUtf8(pick(TEXTS));
        } else if (kind == Policy.class) {
            return policy();
        } else if (kind.isEnum()) {
            return pick(List.of(kind.getEnumConstants()));
        }
        return kind.isSealed() ? of(pick(List.of(kind.getPermittedSubclasses()))) : validRecord(kind);
    }

    private Object validRecord(Class<?> kind) {
        RecordComponent[] fields = kind.getRecordComponents();
        Class<?>[] types = Stream.of(fields).map(RecordComponent::getType).toArray(Class<?>[]::new);
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            Object[] values = Stream.of(fields)
                    .map(field -> field.getAnnotatedType().isAnnotationPresent(Nullable.class) && random.nextBoolean()
                            ? null
                            : of(field.getGenericType()))
                    .toArray();
            try {
                return kind.getDeclaredConstructor(types).newInstance(values);
            } catch (InvocationTargetException e) {
                assertThat(e).hasCauseInstanceOf(IllegalArgumentException.class);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(kind.getName(), e);
            }
        }
        throw new AssertionError("no random " + kind + " was valid");
    }

    private Policy policy() {
        if (random.nextInt(4) == 0) {
            return Policy.of("b", "ip", Action.BLOCK).toBuilder()
                    .expiresAtMillis(random.nextInt(1_000))
                    .build();
        }
        if (random.nextInt(3) == 0) {
            Duration period = Duration.ofSeconds(1 + random.nextInt(100_000), random.nextInt(1_000));
            ChronoUnit unit = pick(List.of(ChronoUnit.DAYS, ChronoUnit.WEEKS, ChronoUnit.MONTHS, ChronoUnit.YEARS));
            Algorithm.Quota quota = pick(List.of(
                    new Algorithm.FixedWindow(new Window.Every(period)),
                    new Algorithm.FixedWindow(new Window.Calendar(unit, ZoneId.of("Asia/Kathmandu"))),
                    new Algorithm.SlidingWindow(period),
                    new Algorithm.Concurrency(period)));
            return Policy.of("q", "user", quota, 1 + random.nextInt(1_000));
        }
        OnDisconnect mode = pick(List.of(
                OnDisconnect.DENY,
                new OnDisconnect.Emergency(7, Duration.ofSeconds(11)),
                new OnDisconnect.Local(new Rate(2, Duration.ofSeconds(3)), 5, Duration.ofSeconds(13))));
        if (random.nextInt(4) == 0) {
            List<DescriptorNode.Entry> entries = List.of(
                    new DescriptorNode.Entry("user", "", false),
                    new DescriptorNode.Entry("path", "/v1/*", random.nextBoolean()));
            return Policy.of("n", "global", Action.BLOCK).toBuilder()
                    .descriptor(new DescriptorNode(
                            "edge",
                            entries,
                            random.nextInt(9),
                            "n",
                            List.of("m"),
                            Set.of(DescriptorNode.Mode.QUOTA_MODE, DescriptorNode.Mode.SHADOW_MODE)))
                    .build();
        }
        return new Policy(
                "p" + random.nextInt(100),
                List.of("tenant", "route"),
                random.nextBoolean() ? List.of() : List.of("acme", "/v1"),
                Map.of("plan", List.of("paid", "gold*"), "ip", List.of("10.0.0.0/8")),
                List.of("other", "third"),
                new Rate(1 + random.nextInt(1_000), Duration.ofMillis(1 + random.nextInt(100_000))),
                1 + random.nextInt(1_000_000),
                Duration.ofSeconds(1 + random.nextInt(600), random.nextInt(1_000)),
                Duration.ofNanos(random.nextInt(1_000_000_000)),
                pick(TEXTS),
                mode,
                mode.equals(OnDisconnect.DENY) ? pick(List.of(Enforcement.values())) : Enforcement.REGIONAL,
                Action.SHADOW,
                new Rollout(List.of("eu", "us"), random.nextInt(Rollout.WHOLE)),
                0,
                Algorithm.TOKEN_BUCKET,
                random.nextBoolean(),
                null);
    }

    private <T> T pick(List<T> values) {
        return values.get(random.nextInt(values.size()));
    }
}
