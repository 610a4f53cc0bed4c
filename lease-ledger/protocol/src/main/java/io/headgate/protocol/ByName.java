package io.headgate.protocol;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.Page;
import io.headgate.protocol.wire.ValuesWire;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Maps a record to the message whose fields have its components' names, in snake case. The control plane's values are
 * many and seldom sent; those of the lease streams have mappings of their own, which use no reflection.
 */
final class ByName {
    private record Part(FieldDescriptor field, Method accessor, Type type, boolean nullable) {}

    private record Shape(Constructor<?> constructor, List<Part> parts) {}

    private record Pair(Class<?> type, Descriptor message) {}

    private static final Map<Pair, Shape> SHAPES = new ConcurrentHashMap<>();
    private static final Map<Pair, FieldDescriptor> KINDS = new ConcurrentHashMap<>();

    private ByName() {}

    static <T> Codec<T> codec(String kind, Message prototype, Class<T> type) {
        return codec(kind, prototype, wire -> fromWire(wire, type));
    }

    @SuppressWarnings("unchecked") // Its items are read as that class.
    static <T> Codec<Page<T>> pageCodec(String kind, Message prototype, Class<T> item) {
        return codec(kind, prototype, wire -> (Page<T>) read(wire, Page.class, item));
    }

    static Message toWire(Object value, Message.Builder wire) {
        for (Part part : shapeOf(value.getClass(), wire.getDescriptorForType()).parts()) {
            FieldDescriptor field = part.field();
            Object component;
            try {
                component = part.accessor().invoke(value);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
            if (component instanceof List<?> items) {
                items.forEach(item -> wire.addRepeatedField(field, write(item, wire, field)));
            } else if (component != null) {
                wire.setField(field, write(component, wire, field));
            }
        }
        return wire.build();
    }

    /** Sets the field that has the name of the value's class, less {@code suffix}. */
    static void setKind(Object value, Message.Builder wire, String suffix) {
        FieldDescriptor field = KINDS.computeIfAbsent(
                new Pair(value.getClass(), wire.getDescriptorForType()),
                pair -> fieldOf(pair.message(), pair.type().getSimpleName().replaceFirst(suffix + "$", "")));
        wire.setField(field, write(value, wire, field));
    }

    static <T> T fromWire(Message wire, Class<T> type) {
        return type.cast(read(wire, type, Object.class));
    }

    private static <T> Codec<T> codec(String kind, Message prototype, Function<Message, T> fromWire) {
        return new Codec<>(
                kind,
                (Codec.Parser<Message>) prototype.getParserForType()::parseFrom,
                value -> toWire(value, prototype.newBuilderForType()),
                fromWire);
    }

    private static Object write(Object value, Message.Builder parent, FieldDescriptor field) {
        if (value instanceof PolicyVersion versioned) {
            return PolicyMapping.toWire(versioned);
        } else if (value instanceof Policy policy) {
            return PolicyMapping.toWire(new PolicyVersion(policy, 0)).getPolicy();
        } else if (value instanceof Enum<?> constant) {
            return Objects.requireNonNull(field.getEnumType().findValueByName(constant.name()), constant.name());
        }
        return value instanceof Record ? toWire(value, parent.newBuilderForField(field)) : value;
    }

    /** {@code variable} is the class that a type variable stands for. */
    private static Object read(Object wire, Type type, Class<?> variable) {
        Class<?> target = type instanceof Class<?> known ? known : variable;
        if (wire instanceof List<?> items) {
            Type item = ((ParameterizedType) type).getActualTypeArguments()[0];
            return items.stream().map(each -> read(each, item, variable)).toList();
        } else if (wire instanceof ValuesWire.PolicyVersion versioned) {
            return PolicyMapping.fromWire(versioned);
        } else if (wire instanceof ValuesWire.Policy policy) {
            return PolicyMapping.fromWire(ValuesWire.PolicyVersion.newBuilder()
                            .setPolicy(policy)
                            .build())
                    .policy();
        } else if (wire instanceof EnumValueDescriptor constant) {
            return Stream.of(target.getEnumConstants())
                    .filter(each -> ((Enum<?>) each).name().equals(constant.getName()))
                    .findAny()
                    .orElseThrow(() -> Mappings.unknownKind(target.getSimpleName()));
        }
        return wire instanceof Message message
                ? construct(message, shapeOf(target, message.getDescriptorForType()), variable)
                : wire;
    }

    private static Object construct(Message wire, Shape shape, Class<?> variable) {
        List<@Nullable Object> components = new ArrayList<>();
        for (Part part : shape.parts()) {
            FieldDescriptor field = part.field();
            components.add(
                    part.nullable() && !wire.hasField(field)
                            ? null
                            : read(wire.getField(field), part.type(), variable));
        }
        try {
            return shape.constructor().newInstance(components.toArray());
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof RuntimeException refusal ? refusal : new IllegalStateException(e);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static FieldDescriptor fieldOf(Descriptor message, String name) {
        String snakeCase = name.replaceAll("(?<=.)(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
        return Objects.requireNonNull(
                message.findFieldByName(snakeCase), () -> message.getName() + " has no field " + snakeCase);
    }

    private static Shape shapeOf(Class<?> type, Descriptor message) {
        return SHAPES.computeIfAbsent(new Pair(type, message), unused -> {
            List<RecordComponent> components = List.of(type.getRecordComponents());
            try {
                return new Shape(
                        type.getConstructor(components.stream()
                                .map(RecordComponent::getType)
                                .toArray(Class<?>[]::new)),
                        Mappings.each(
                                components,
                                each -> new Part(
                                        fieldOf(message, each.getName()),
                                        each.getAccessor(),
                                        each.getGenericType(),
                                        each.getAnnotatedType().isAnnotationPresent(Nullable.class))));
            } catch (NoSuchMethodException e) {
                throw new IllegalStateException(e);
            }
        });
    }
}
