package io.headgate.chaos.faults;

import com.google.errorprone.annotations.Immutable;
import io.headgate.chaos.workload.Plans;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.function.BooleanSupplier;

/** The faults. Each leaves its damage in place, for the episode to hold and then to heal. */
public enum Fault {
    LEADER_KILL(Target.COORDINATORS, Strikes::killLeader),
    AGENT_KILL(Target.AGENTS, Strikes::killAgent),
    KILL_OF_EVERYTHING(Target.COORDINATORS, Strikes::killEverything),
    LEADER_ISOLATED(Target.COORDINATORS, Strikes::isolateLeader),
    MAJORITY_LOSS(Target.COORDINATORS, Strikes::loseMajority),
    BRIDGE_PARTITION(Target.COORDINATORS, Strikes::bridge),
    ONE_WAY_LEADER(Target.COORDINATORS, Strikes::oneWayLeader),
    ONE_WAY_REGION(Target.AGENTS, Strikes::oneWayRegion),
    REGION_CUT_OFF(Target.AGENTS, Strikes::cutOffRegion),
    PACKET_LOSS(Target.COORDINATORS, Strikes::losePackets),
    AGENT_PAUSE(Target.AGENTS, Strikes::pauseAgent),
    LEADER_PAUSE(Target.COORDINATORS, Strikes::pauseLeader),
    LONG_AGENT_PAUSE(Target.AGENTS, Strikes::pauseAgent),
    LONG_LEADER_PAUSE(Target.COORDINATORS, Strikes::pauseLeader),
    WALL_CLOCK_STEPS(Target.AGENTS, Strikes::stepWallClocks),
    CLOCK_DRIFT(Target.PROCEDURE, Procedures::drift),
    FULL_DISK(Target.PROCEDURE, Procedures::fillDisk),
    WIPED_FOLLOWER(Target.PROCEDURE, Procedures::wipeFollower),
    ROLLING_RESTART(Target.PROCEDURE, Procedures::restartInTurn),
    MEMBERSHIP_CHANGE(Target.PROCEDURE, Procedures::replaceMember);

    /** Past the minute after which Ratis, by default, closes a server for good. */
    private static final Duration LONG_PAUSE = Duration.ofSeconds(65);

    private final Target target;
    private final Strike strike;

    private enum Target {
        AGENTS,
        COORDINATORS,
        /** Steps that an operator would take only while the coordinators are healthy. */
        PROCEDURE
    }

    @Immutable
    private interface Strike {
        BooleanSupplier on(Stage stage) throws IOException, InterruptedException;
    }

    Fault(Target target, Strike strike) {
        this.target = target;
        this.strike = strike;
    }

    /** Returns what must come to be seen, if this is the only fault. A fault that did nothing would prove nothing. */
    public BooleanSupplier strike(Stage stage) throws IOException, InterruptedException {
        return strike.on(stage);
    }

    /** The least time for which the damage stays. */
    public Duration hold() {
        if (target == Target.PROCEDURE || this == KILL_OF_EVERYTHING) {
            // With everything dead, no clock that counts a lease is running.
            return Duration.ZERO;
        }
        return isLong() ? LONG_PAUSE : Plans.LEASE.plusSeconds(2);
    }

    public boolean isLong() {
        return this == LONG_AGENT_PAUSE || this == LONG_LEADER_PAUSE;
    }

    boolean canFollow(Fault first) {
        return target != Target.PROCEDURE || first.target == Target.AGENTS;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
