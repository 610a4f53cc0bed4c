package io.headgate.policyfile;

import io.headgate.model.Units;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;

/** How far a policy lets one key go above its limit, at worst, in words. */
public final class Overshoot {
    private Overshoot() {}

    public static String of(Policy policy) {
        if (policy.action() != Action.ENFORCE) {
            return policy.action() == Action.BLOCK ? "none; it admits nothing" : "any; it refuses nothing";
        }
        String overshoot = whileCutOff(policy.onDisconnect())
                + (policy.algorithm() instanceof Algorithm.FixedWindow
                        ? "; two windows' limits can pass around the start of one"
                        : "");
        return switch (policy.enforcement()) {
            case GLOBAL -> overshoot;
            case REGIONAL -> overshoot + "; each region has the whole limit";
            case AGENT -> overshoot + "; each agent has the whole limit, and starts full";
        };
    }

    private static String whileCutOff(OnDisconnect mode) {
        if (mode instanceof OnDisconnect.Emergency emergency) {
            return emergency.tokens() + " tokens for each region";
        } else if (mode instanceof OnDisconnect.Local local) {
            Rate rate = local.rate();
            long refill = Units.scale(
                    rate.tokens(), local.window().toNanos(), rate.period().toNanos());
            return (local.burstTokens() + refill) + " tokens for each agent in each outage";
        }
        return "none";
    }
}
