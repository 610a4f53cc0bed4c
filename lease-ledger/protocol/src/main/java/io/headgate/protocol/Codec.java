package io.headgate.protocol;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import java.util.function.Function;

/** Turns one kind of model value into Protobuf bytes and back. */
public final class Codec<T> {
    private final String kind;
    private final Function<T, byte[]> encoder;
    private final Parser<T> decoder;

    @FunctionalInterface
    interface Parser<T> {
        T parse(byte[] bytes) throws InvalidProtocolBufferException;
    }

    <W extends MessageLite> Codec(String kind, Parser<W> parser, Function<T, W> toWire, Function<W, T> fromWire) {
        this.kind = kind;
        this.encoder = value -> toWire.apply(value).toByteArray();
        this.decoder = bytes -> fromWire.apply(parser.parse(bytes));
    }

    public byte[] encode(T value) {
        return encoder.apply(value);
    }

    /** Throws {@link MalformedException} for bytes that do not parse, and for values that the model refuses. */
    public T decode(byte[] bytes) {
        try {
            return decoder.parse(bytes);
        } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
            throw new MalformedException(kind, e);
        }
    }
}
