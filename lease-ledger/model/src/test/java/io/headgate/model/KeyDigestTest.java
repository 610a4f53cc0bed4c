package io.headgate.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class KeyDigestTest {
    private final KeyDigest digest = new KeyDigest(0x0706050403020100L, 0x0f0e0d0c0b0a0908L);

    @Test
    void textIsSipHashAtEveryLength() {
        StringBuilder text = new StringBuilder();
        for (int length = 0; length < 300; length++) {
            assertThat(digest.of(text.toString()))
                    .isEqualTo(reference(0, text.toString().getBytes(StandardCharsets.ISO_8859_1)));
            String wide = text + "\u4e16";
            assertThat(digest.of(wide)).isEqualTo(reference(1, wide.getBytes(StandardCharsets.UTF_16LE)));
            text.append((char) (length * 7 % 256));
        }
    }

    @Test
    void addressesAndPairsAreSipHashOfTheirBits() {
        byte[] bits = ByteBuffer.allocate(16)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(5)
                .putLong(-9)
                .array();

        assertThat(digest.of(new Address(5, -9))).isEqualTo(reference(2, bits));
        assertThat(digest.combine(5, -9)).isEqualTo(reference(3, bits));
    }

    @Test
    void secretIsNeverPrinted() {
        assertThat(new ClusterIdentity(1, digest).toString()).doesNotContain(Long.toString(digest.secret0()));
    }

    private long reference(int kind, byte[] bytes) {
        return Hashing.sipHash24(digest.secret0(), digest.secret1() ^ kind)
                .hashBytes(bytes)
                .asLong();
    }
}
