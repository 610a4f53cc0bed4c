package io.headgate.protocol;

import static io.headgate.protocol.Mappings.each;

import io.headgate.model.stream.ShadowTally;
import io.headgate.protocol.wire.LeasesWire;

/** What shadow policies have counted. */
final class TallyMapping {
    private TallyMapping() {}

    static LeasesWire.ShadowTally toWire(ShadowTally tally) {
        return LeasesWire.ShadowTally.newBuilder()
                .setPolicyId(tally.policyId())
                .setVersion(tally.version())
                .setRequests(tally.requests())
                .setWouldDeny(tally.wouldDeny())
                .setWouldDenyAdmitted(tally.wouldDenyAdmitted())
                .setWouldAdmitRefused(tally.wouldAdmitRefused())
                .addAllKeys(each(
                        tally.keys(),
                        key -> LeasesWire.ShadowTally.KeyCount.newBuilder()
                                .setLabel(key.label())
                                .setWouldDeny(key.wouldDeny())
                                .build()))
                .build();
    }

    static ShadowTally fromWire(LeasesWire.ShadowTally tally) {
        return new ShadowTally(
                tally.getPolicyId(),
                tally.getVersion(),
                tally.getRequests(),
                tally.getWouldDeny(),
                tally.getWouldDenyAdmitted(),
                tally.getWouldAdmitRefused(),
                each(tally.getKeysList(), key -> new ShadowTally.KeyCount(key.getLabel(), key.getWouldDeny())));
    }
}
