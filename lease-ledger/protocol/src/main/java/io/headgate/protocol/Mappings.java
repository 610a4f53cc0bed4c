package io.headgate.protocol;

import java.util.List;
import java.util.function.Function;

/** What every mapping needs. */
final class Mappings {
    private Mappings() {}

    static <A, B> List<B> each(List<A> values, Function<A, B> mapping) {
        return values.stream().map(mapping).toList();
    }

    /** The constant of the same name, so that neither side's order matters. */
    static <E extends Enum<E>> E sameName(Class<E> type, Enum<?> value) {
        return Enum.valueOf(type, value.name());
    }

    /** For a message whose kind is missing, or was added by a newer release. */
    static IllegalArgumentException unknownKind(String message) {
        return new IllegalArgumentException("the " + message + " is of no kind that this release knows");
    }

    /** For a variant that was added to the model and not here. */
    static IllegalStateException unmapped(Object variant) {
        return new IllegalStateException("no mapping for " + variant.getClass().getName());
    }
}
