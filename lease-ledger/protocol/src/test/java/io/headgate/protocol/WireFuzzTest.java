package io.headgate.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Row;
import io.headgate.model.view.Page;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Messages that Protobuf parses but no release would send: one field, at any depth, is missing, empty or extreme. Each
 * must be refused as malformed, or give a value that survives another round trip.
 */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WireFuzzTest {
    private static final int SEEDS = Integer.getInteger("fuzz.inputs", 300);
    private static final List<Long> EXTREMES =
            List.of(0L, 1L, -1L, 99L, (long) Integer.MAX_VALUE, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE);

    private int refused;

    @Test
    void everyCall() throws ReflectiveOperationException {
        List<Field> calls = Stream.of(AdminService.class, LeaseService.class)
                .flatMap(service -> Stream.of(service.getFields()))
                .filter(field -> field.getType() == Rpc.class)
                .toList();
        for (Field call : calls) {
            Rpc<?, ?> rpc = (Rpc<?, ?>) call.get(null);
            Type[] types = ((ParameterizedType) call.getGenericType()).getActualTypeArguments();
            fuzz(rpc.request(), types[0]);
            fuzz(rpc.reply(), types[1]);
        }
        assertThat(refused).isPositive();
    }

    @Test
    void storedFormats() {
        fuzz(StoredFormat.ENTRY, Entry.class);
        fuzz(StoredFormat.ROW, Row.class);
        assertThat(refused).isPositive();
    }

    private <T> void fuzz(Codec<T> codec, Type type) {
        for (int seed = 0; seed < SEEDS; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            for (T sample : WireFuzzTest.<T>samplesOf(type, seed)) {
                ByteString damaged = damage(ByteString.copyFrom(codec.encode(sample)), random);
                assertThatCode(() -> decode(codec, damaged))
                        .as("%s, seed %d", type, seed)
                        .doesNotThrowAnyException();
            }
        }
    }

    private <T> void decode(Codec<T> codec, ByteString bytes) {
        T value;
        try {
            value = codec.decode(bytes.toByteArray());
        } catch (MalformedException e) {
            refused++;
            return;
        }
        assertThat(codec.decode(codec.encode(value))).isEqualTo(value);
    }

    @SuppressWarnings("unchecked") // The type is the codec's own.
    private static <T> List<T> samplesOf(Type type, int seed) {
        Samples samples = new Samples(seed);
        if (type instanceof ParameterizedType many) {
            List<?> items = samples.everyVariant((Class<?>) many.getActualTypeArguments()[0]);
            return List.of((T) (many.getRawType() == Page.class ? new Page<>(items, "next") : items));
        }
        return (List<T>) samples.everyVariant((Class<?>) type);
    }

    private static ByteString damage(ByteString message, SplittableRandom random) {
        UnknownFieldSet fields;
        try {
            fields = UnknownFieldSet.parseFrom(message);
        } catch (InvalidProtocolBufferException text) {
            return ByteString.copyFromUtf8(random.nextBoolean() ? "" : "\0*/".repeat(3_000));
        }
        List<Integer> numbers = List.copyOf(fields.asMap().keySet());
        if (numbers.isEmpty()) {
            return message;
        }
        int number = numbers.get(random.nextInt(numbers.size()));
        UnknownFieldSet.Field old = fields.getField(number);
        UnknownFieldSet.Field.Builder changed = UnknownFieldSet.Field.newBuilder();
        if (random.nextInt(6) > 0) {
            long extreme = EXTREMES.get(random.nextInt(EXTREMES.size()));
            old.getVarintList().forEach(unused -> changed.addVarint(extreme));
            old.getFixed64List().forEach(unused -> changed.addFixed64(extreme));
            old.getLengthDelimitedList().forEach(part -> changed.addLengthDelimited(damage(part, random)));
        }
        return fields.toBuilder().addField(number, changed.build()).build().toByteString();
    }
}
