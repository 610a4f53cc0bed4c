package io.headgate.protocol;

import io.headgate.model.AccountId;
import io.headgate.model.KeyDigest;
import io.headgate.model.Share;
import io.headgate.model.stream.Comeback;
import io.headgate.protocol.wire.LeasesWire;
import io.headgate.protocol.wire.ValuesWire;

/** Accounts, shares and the digest secret. */
final class ValueMapping {
    private ValueMapping() {}

    static ValuesWire.AccountId toWire(AccountId id) {
        return ValuesWire.AccountId.newBuilder()
                .setPolicyId(id.policyId())
                .setRegion(id.region())
                .setKey(id.key())
                .build();
    }

    static ValuesWire.Share toWire(Share share) {
        return ValuesWire.Share.newBuilder()
                .setRate(share.rate())
                .setBurst(share.burst())
                .setTokens(share.tokens())
                .build();
    }

    static ValuesWire.KeyDigest toWire(KeyDigest digest) {
        return ValuesWire.KeyDigest.newBuilder()
                .setSecret0(digest.secret0())
                .setSecret1(digest.secret1())
                .build();
    }

    static AccountId fromWire(ValuesWire.AccountId id) {
        return new AccountId(id.getPolicyId(), id.getRegion(), id.getKey());
    }

    static Share fromWire(ValuesWire.Share share) {
        return new Share(share.getRate(), share.getBurst(), share.getTokens());
    }

    static KeyDigest fromWire(ValuesWire.KeyDigest digest) {
        return new KeyDigest(digest.getSecret0(), digest.getSecret1());
    }

    static LeasesWire.Comeback toWire(Comeback comeback) {
        return comeback.equals(Comeback.NONE)
                ? LeasesWire.Comeback.getDefaultInstance()
                : LeasesWire.Comeback.newBuilder()
                        .setFirstInNanos(comeback.firstInNanos())
                        .setLastInNanos(comeback.lastInNanos())
                        .build();
    }

    static Comeback fromWire(LeasesWire.Comeback comeback) {
        return comeback.hasFirstInNanos()
                ? new Comeback(comeback.getFirstInNanos(), comeback.getLastInNanos())
                : Comeback.NONE;
    }
}
