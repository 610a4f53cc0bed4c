package io.headgate.model;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** An IP address as 128 bits, with IPv4 mapped into IPv6, so that every spelling of an address is one key. */
public record Address(long high, long low) {
    private static final long IPV4_PREFIX = 0xffffL << 32;
    private static final int MAX_TEXT_CHARS = 45;

    /** Parses an IPv4 or IPv6 literal, with no name look-up. The error does not repeat the text. */
    public static Address parse(String text) {
        return text.indexOf(':') < 0 ? parseV4(text) : parseV6(text);
    }

    // The JDK would send a malformed dotted address to DNS, and reads "1.2.3" and "010.0.0.1" as addresses.
    private static Address parseV4(String text) {
        long bits = 0;
        int octet = -1;
        int dots = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '.' && octet >= 0) {
                bits = bits << 8 | octet;
                octet = -1;
                dots++;
            } else if (c >= '0' && c <= '9' && octet != 0) {
                octet = Math.max(octet, 0) * 10 + (c - '0');
            } else {
                throw notAnAddress();
            }
            if (octet > 255) {
                throw notAnAddress();
            }
        }
        if (dots != 3 || octet < 0) {
            throw notAnAddress();
        }
        return new Address(0, IPV4_PREFIX | bits << 8 | octet);
    }

    @SuppressWarnings("AddressSelection") // In brackets the text is a literal, so there is one address.
    private static Address parseV6(String text) {
        if (text.length() > MAX_TEXT_CHARS || text.indexOf('%') >= 0) {
            throw notAnAddress();
        }
        try {
            ByteBuffer bytes =
                    ByteBuffer.wrap(InetAddress.getByName("[" + text + "]").getAddress());
            return bytes.remaining() == Integer.BYTES
                    ? new Address(0, IPV4_PREFIX | Integer.toUnsignedLong(bytes.getInt()))
                    : new Address(bytes.getLong(), bytes.getLong());
        } catch (UnknownHostException e) {
            throw notAnAddress();
        }
    }

    private static IllegalArgumentException notAnAddress() {
        return new IllegalArgumentException("not an IPv4 or IPv6 address");
    }
}
