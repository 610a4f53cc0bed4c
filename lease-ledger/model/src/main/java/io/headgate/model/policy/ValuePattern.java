package io.headgate.model.policy;

import io.headgate.model.Address;
import io.headgate.model.KeyDigest;
import java.util.HexFormat;
import java.util.List;

/** One value of a policy's {@code key} or {@code match}, parsed. */
public sealed interface ValuePattern {

    /** A pattern that one value fits. */
    sealed interface Single extends ValuePattern {
        long digest(KeyDigest digest);
    }

    /** Exactly this text. */
    record Text(String text) implements Single {
        @Override
        public long digest(KeyDigest digest) {
            return digest.of(text);
        }
    }

    /** Exactly this address. */
    record Host(Address address) implements Single {
        @Override
        public long digest(KeyDigest digest) {
            return digest.of(address);
        }
    }

    /** The value with this keyed digest. */
    record Digested(long value) implements Single {
        @Override
        public long digest(KeyDigest digest) {
            return value;
        }
    }

    /** Text around one or more stars, each of which stands for any characters. */
    record Glob(List<String> parts) implements ValuePattern {
        public boolean matches(String value) {
            String prefix = parts.get(0);
            String suffix = parts.get(parts.size() - 1);
            if (!value.startsWith(prefix) || !value.endsWith(suffix)) {
                return false;
            }
            int from = prefix.length();
            for (int i = 1; i < parts.size() - 1; i++) {
                int at = value.indexOf(parts.get(i), from);
                if (at < 0) {
                    return false;
                }
                from = at + parts.get(i).length();
            }
            return from <= value.length() - suffix.length();
        }
    }

    /** The addresses that share the first {@code bits} of 128 with {@code base}. */
    record Cidr(Address base, int bits) implements ValuePattern {
        public boolean contains(Address address) {
            long high = base.high() ^ address.high();
            int shared = high != 0
                    ? Long.numberOfLeadingZeros(high)
                    : Long.SIZE + Long.numberOfLeadingZeros(base.low() ^ address.low());
            return shared >= bits;
        }
    }

    /** Parses a {@code key} value, in which a star is only a star. */
    static Single single(String attribute, String text) {
        if (text.isEmpty() || text.length() > Attributes.MAX_VALUE_CHARS) {
            throw new IllegalArgumentException("a value must have 1 to " + Attributes.MAX_VALUE_CHARS + " characters");
        }
        if (Attributes.isSensitive(attribute) && text.matches("digest:[0-9a-f]{16}")) {
            return new Digested(HexFormat.fromHexDigitsToLong(text.substring("digest:".length())));
        }
        return attribute.equals(Attributes.IP) ? new Host(Address.parse(text)) : new Text(text);
    }

    /** Parses a {@code match} value. */
    static ValuePattern parse(String attribute, String text) {
        int slash = text.indexOf('/');
        if (attribute.equals(Attributes.IP) && slash >= 0) {
            return cidr(text.substring(0, slash), text.substring(slash + 1));
        }
        Single single = single(attribute, text);
        return text.indexOf('*') >= 0 ? new Glob(List.of(text.split("\\*", -1))) : single;
    }

    private static ValuePattern cidr(String base, String prefix) {
        Address address = Address.parse(base);
        int width = base.indexOf(':') < 0 ? 32 : 128;
        if (!prefix.matches("[0-9]{1,3}") || Integer.parseInt(prefix) > width) {
            throw new IllegalArgumentException("the prefix length must be from 0 to " + width);
        }
        int bits = 128 - width + Integer.parseInt(prefix);
        return bits == 128 ? new Host(address) : new Cidr(address, bits);
    }
}
