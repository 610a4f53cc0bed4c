package io.headgate.model;

import java.util.HexFormat;

/**
 * The keyed digest that stands for a key everywhere outside a request: SipHash-2-4 under the cluster's secret. It is
 * written out here because the library versions allocate, and it runs in every decision. A digest is never
 * zero, nor another of the keys that {@link AccountId} sets aside.
 */
public record KeyDigest(long secret0, long secret1) {
    /** The key of a scope with no attributes. */
    public static final long GLOBAL_KEY = 1;

    private static final int TEXT_LATIN_1 = 0;
    private static final int TEXT_UTF_16 = 1;
    private static final int ADDRESS = 2;
    private static final int PAIR = 3;

    public long of(String text) {
        return sipHash(TEXT_LATIN_1, text, text.length(), 0, 0);
    }

    public long of(Address address) {
        return sipHash(ADDRESS, "", 2 * Long.BYTES, address.high(), address.low());
    }

    /** The key of a scope with several attributes: fold their digests from left to right. */
    public long combine(long left, long right) {
        return sipHash(PAIR, "", 2 * Long.BYTES, left, right);
    }

    /** How a digest is written in policies and in the ledger. */
    public static String format(long digest) {
        return "digest:" + HexFormat.of().toHexDigits(digest);
    }

    @Override
    public String toString() {
        return "KeyDigest[secret]";
    }

    /** Each kind of input has a key of its own, so equal bytes of different kinds have unrelated digests. */
    private long sipHash(int kind, String text, int bytes, long first, long second) {
        long v0 = secret0 ^ 0x736f6d6570736575L;
        long v1 = secret1 ^ kind ^ 0x646f72616e646f6dL;
        long v2 = secret0 ^ 0x6c7967656e657261L;
        long v3 = secret1 ^ kind ^ 0x7465646279746573L;
        int lastWord = bytes >>> 3;
        int wide = kind == TEXT_UTF_16 ? 1 : 0;
        for (int index = 0; index <= lastWord + 2; index++) {
            long word = 0;
            if (index == lastWord + 1) {
                v2 ^= 0xff;
            } else if (index <= lastWord) {
                int start = index << (3 - wide);
                int seen = 0;
                for (int i = Math.min(text.length(), start + (8 >> wide)) - 1; i >= start; i--) {
                    char c = text.charAt(i);
                    seen |= c;
                    word = word << (8 << wide) | c;
                }
                if (seen > 0xff && kind == TEXT_LATIN_1) {
                    return sipHash(TEXT_UTF_16, text, 2 * bytes, 0, 0);
                }
                word |= index == lastWord ? (long) bytes << 56 : index == 0 ? first : second;
            }
            v3 ^= word;
            for (int round = 0; round < 2; round++) {
                v0 += v1;
                v2 += v3;
                v1 = Long.rotateLeft(v1, 13) ^ v0;
                v3 = Long.rotateLeft(v3, 16) ^ v2;
                v0 = Long.rotateLeft(v0, 32);
                v2 += v1;
                v0 += v3;
                v1 = Long.rotateLeft(v1, 17) ^ v2;
                v3 = Long.rotateLeft(v3, 21) ^ v0;
                v2 = Long.rotateLeft(v2, 32);
            }
            v0 ^= word;
        }
        long digest = v0 ^ v1 ^ v2 ^ v3;
        return digest >= 0 && digest <= AccountId.RESERVE_KEY ? -1 : digest;
    }
}
