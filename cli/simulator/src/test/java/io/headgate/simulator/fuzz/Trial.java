package io.headgate.simulator.fuzz;

import com.google.common.base.Throwables;
import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.agent.Settlement;
import io.headgate.core.Inspector;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.policy.Rollout;
import io.headgate.model.policy.Window;
import io.headgate.model.view.AgentView;
import io.headgate.model.view.LedgerView;
import io.headgate.simulator.cluster.SimulatedAgent;
import io.headgate.simulator.cluster.SimulatedCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.SplittableRandom;

/** One seed: a random cluster and policy, a greedy client under random faults, and then a healed cluster at rest. */
public final class Trial {
    static final List<String> REGIONS = List.of("us", "eu", "ap");
    static final int ASKING_KEYS = 2;
    static final Duration LONGEST_FAULT = Duration.ofSeconds(8);
    private static final Duration FAULTS_FOR = Duration.ofSeconds(25);

    private static final int MOST_SECONDS_TO_COME_HOME = 150;

    /** What a trial puts to the test. */
    enum Kind {
        TOKEN_BUCKET,
        SETTLED_TOKEN_BUCKET,
        FIXED_WINDOW,
        /** It outlasts the trial, so nothing that is spent may ever come back. */
        LONG_QUOTA,
        SLIDING_WINDOW,
        CONCURRENCY
    }

    /**
     * What came of a seed.
     *
     * @param fault what went wrong first, or null
     * @param fingerprint a hash of every admission and its time
     */
    record Result(String fault, long admissions, long emergencyAdmissions, long fingerprint) {}

    final SimulatedCluster cluster;
    final List<SimulatedAgent> agents = new ArrayList<>();
    final List<String> keys = List.of("a", "b", "c", "d", "e");
    final long roundTripNanos;
    Policy policy;

    private final SplittableRandom random;
    private final Enforcement enforcement;
    private final int maxTrackedKeys;
    private final Referee referee;
    private final Kind kind;
    private final Algorithm algorithm;
    private final List<Runnable> history = new ArrayList<>();
    private boolean deleted;
    private String fault;
    private long admissions;
    private long emergencyAdmissions;
    private long fingerprint;

    private Trial(Kind kind, long seed) {
        this.kind = kind;
        random = new SplittableRandom(seed);
        roundTripNanos = random.nextLong(2_000_000, 200_000_000);
        Duration commit = Duration.ofMillis(random.nextInt(1, 60));
        cluster = new SimulatedCluster(random.nextLong(), Duration.ofNanos(roundTripNanos), commit);
        enforcement = random.nextInt(6) == 0 ? Enforcement.REGIONAL : Enforcement.GLOBAL;
        maxTrackedKeys = random.nextInt(3) == 0 ? random.nextInt(1, 4) : 512;
        algorithm = switch (kind) {
            case TOKEN_BUCKET, SETTLED_TOKEN_BUCKET -> Algorithm.TOKEN_BUCKET;
            case FIXED_WINDOW -> new Algorithm.FixedWindow(new Window.Every(Duration.ofSeconds(random.nextInt(3, 9))));
            case LONG_QUOTA ->
                new Algorithm.FixedWindow(new Window.Every(Duration.ofMinutes(random.nextBoolean() ? 2 : 1_440)));
            case SLIDING_WINDOW -> new Algorithm.SlidingWindow(Duration.ofMillis(random.nextInt(1_000, 9_000)));
            case CONCURRENCY -> new Algorithm.Concurrency(Duration.ofMillis(random.nextInt(1_000, 9_000)));
        };
        cluster.keepHistory(kind == Kind.TOKEN_BUCKET ? 0 : 256);
        policy = randomPolicy(null);
        referee = algorithm instanceof Algorithm.Quota
                ? new QuotaReferee(policy)
                : new BucketReferee(policy, commit, REGIONS, keys);
    }

    static Result run(Kind kind, long seed) {
        return new Trial(kind, seed).run(true);
    }

    /** The first overshoot in so many seeds, or null. A copy with a planted bug may fail in other ways first. */
    public static String firstOvershoot(String kind, int seeds) {
        for (int seed = 0; seed < seeds; seed++) {
            String fault = new Trial(Kind.valueOf(kind), seed).run(false).fault();
            if (fault != null && fault.startsWith("overshoot")) {
                return "seed " + seed + ": " + fault;
            }
        }
        return null;
    }

    void join(String region) {
        agents.add(cluster.startAgent(region, maxTrackedKeys));
    }

    void changePolicy() {
        apply(randomPolicy(random.nextInt(3) == 0 ? null : policy.onDisconnect()));
    }

    /** A limit that was a block for a while starts anew too. */
    void deleteAndRecreatePolicy() {
        if (random.nextInt(3) == 0) {
            apply(Policy.of(policy.id(), "tenant", Action.BLOCK).toBuilder()
                    .enforcement(enforcement)
                    .algorithm(algorithm)
                    .build());
        } else {
            cluster.coordinators.submit(new Move.DeletePolicy(policy.id()), outcome -> {});
        }
        cluster.timeline.after(random.nextLong(1_000_000_000), this::changePolicy);
    }

    void decided(String key, SimulatedAgent agent, long cost, Decision decision) {
        Reason reason = decision.reason();
        if (reason == Reason.OK || reason == Reason.EMERGENCY) {
            long now = cluster.timeline.nowNanos();
            admissions++;
            emergencyAdmissions += reason == Reason.EMERGENCY ? 1 : 0;
            fingerprint = 31 * fingerprint + Objects.hash(key, agent.region(), cost, now);
            Admitted admission = new Admitted(key, agent.region(), cost, decision, now);
            history.add(() -> referee.admitted(admission).ifPresent(this::fail));
            if (decision.id() != 0 && random.nextInt(3) > 0) {
                long id = decision.id();
                cluster.timeline.after(
                        random.nextLong(random.nextBoolean() ? 300_000_000 : 4_000_000_000L),
                        () -> finish(agent, id, admission));
            }
        }
    }

    /** Debt is paid out of the allowance, so the bound is on the lower of the two costs. */
    private void finish(SimulatedAgent agent, long decisionId, Admitted admission) {
        if (!agent.isRunning()) {
            return;
        } else if (kind == Kind.CONCURRENCY) {
            agent.agent().release(decisionId, limitId -> {});
            admission.releasedAtNanos = cluster.timeline.nowNanos();
            return;
        }
        long cost = random.nextInt(8) == 0
                ? admission.cost + 1 + random.nextLong(Math.min(3, admission.cost))
                : random.nextLong(admission.cost);
        if (agent.agent().settle(decisionId, cost, limitId -> {}) == Settlement.DONE && admission.reason == Reason.OK) {
            admission.cost = Math.min(admission.cost, cost);
        }
    }

    private void judge() {
        history.forEach(Runnable::run);
        history.clear();
    }

    private Result run(boolean untilAtRest) {
        GreedyClient client = new GreedyClient(this, random.split());
        Nemesis nemesis = new Nemesis(this, random.split());
        try {
            apply(policy);
            int regions = 1 + random.nextInt(REGIONS.size());
            for (int i = random.nextInt(2, 5); i > 0; i--) {
                join(REGIONS.get(random.nextInt(regions)));
            }
            cluster.coordinators.observe((move, outcome) -> committed(move, outcome, client));
            cluster.timeline.runFor(Duration.ofMillis(100));
            client.start();
            nemesis.start();
            cluster.timeline.runFor(FAULTS_FOR);
            client.stop();
            nemesis.stop();
            cluster.timeline.runFor(untilAtRest ? LONGEST_FAULT.plusSeconds(2) : Duration.ZERO);
            judge();
            checkLedger();
            if (fault == null && untilAtRest) {
                checkThatCapacityComesHome();
            }
        } catch (RuntimeException e) {
            judge();
            fail(Throwables.getStackTraceAsString(e));
        }
        return new Result(fault, admissions, emergencyAdmissions, fingerprint);
    }

    private void committed(Move move, Outcome outcome, GreedyClient client) {
        if (outcome instanceof Outcome.Refused) {
            return;
        }
        long now = cluster.timeline.nowNanos();
        if (move instanceof Move.ApplyPolicies apply) {
            Policy next = apply.policies().get(0).policy();
            if (next.action().hasLimit()) {
                policy = next;
                boolean anew = deleted;
                history.add(() -> referee.changed(next, anew, now));
            }
            deleted = !next.action().hasLimit();
        } else if (move instanceof Move.Join join) {
            history.add(() -> referee.joined(join.region(), now));
        } else if (move instanceof Move.DeletePolicy) {
            deleted = true;
        } else if (!(move instanceof Move.Renew)) {
            client.moved();
        }
    }

    private void checkThatCapacityComesHome() {
        if (kind == Kind.LONG_QUOTA) {
            // Straight to a later window, once the last lease has expired in this one.
            cluster.timeline.runFor(Duration.ofSeconds(10));
            cluster.coordinators.setWallError(Duration.ofDays(1));
            cluster.coordinators.killLeader(Duration.ZERO);
            cluster.timeline.runFor(Duration.ofSeconds(1));
        }
        apply(policy.toBuilder().rollout(Rollout.EVERYWHERE).build());
        cluster.timeline.runFor(Duration.ofSeconds(1));
        for (int seconds = 0; !isHome(); seconds++) {
            if (seconds == MOST_SECONDS_TO_COME_HOME) {
                fail("capacity is stranded: " + view());
                return;
            }
            cluster.timeline.runFor(Duration.ofSeconds(1));
        }
        cluster.timeline.runFor(timeToFill().plusSeconds(1));
        long burst = policy.burstTokens();
        String key = keys.get(random.nextInt(keys.size()));
        SimulatedAgent agent = agents.get(random.nextInt(agents.size()));
        List<Decision> answers = new ArrayList<>();
        agent.decide(new Request().tenant(key).cost(burst), answer -> {
            decided(key, agent, burst, answer);
            answers.add(answer);
        });
        cluster.timeline.runFor(policy.maxWait().plusSeconds(1));
        if (answers.stream().noneMatch(answer -> answer.reason() == Reason.OK)) {
            fail("the whole burst of " + key + " was refused after healing: " + answers);
        }
        if (kind != Kind.LONG_QUOTA) {
            judge();
        }
        checkLedger();
    }

    private Duration timeToFill() {
        if (algorithm instanceof Algorithm.Quota quota) {
            return kind == Kind.LONG_QUOTA ? Duration.ZERO : quota.period();
        }
        return BucketReferee.PERIOD
                .multipliedBy(policy.burstTokens())
                .dividedBy(policy.sustainedRate().tokens());
    }

    /** No key has an account, every agent is ready, and only running agents hold anything. */
    private boolean isHome() {
        List<Long> reachable = cluster.coordinators.agents().stream()
                .filter(AgentView::connected)
                .map(AgentView::holderId)
                .toList();
        return cluster.coordinators.ledger().accountCount() == 0
                && agents.stream()
                        .allMatch(agent ->
                                agent.agent().isReady() && agent.agent().accounts() == 0)
                && view().accounts().stream().allMatch(account -> {
                    long running = agents.stream()
                            .filter(agent -> account.id().isOpenTo(agent.region()))
                            .count();
                    boolean idleReserve = account.id().isReserve()
                            && running > 0
                            && account.pool().burst() > 0;
                    return !idleReserve
                            && account.leases().size() <= running
                            && account.leases().stream().allMatch(lease -> reachable.contains(lease.holderId()));
                });
    }

    private LedgerView view() {
        return Inspector.show(cluster.coordinators.ledger(), null, OptionalLong.empty(), 100);
    }

    private void checkLedger() {
        Inspector.verify(cluster.coordinators.ledger()).violations().forEach(this::fail);
    }

    private void apply(Policy next) {
        cluster.coordinators.submit(new Move.ApplyPolicies(List.of(new PolicyVersion(next, 0))), outcome -> {});
    }

    /** With a random mode, if none is given. */
    private Policy randomPolicy(OnDisconnect mode) {
        long burst = 1 + random.nextLong(List.of(4, 30, 1_000).get(random.nextInt(3)));
        long rate = burst * random.nextInt(1, 12);
        Policy plain = algorithm instanceof Algorithm.Quota quota
                ? Policy.of("p", "tenant", quota, burst)
                : Policy.of("p", "tenant", new Rate(rate, BucketReferee.PERIOD), burst);
        return plain.toBuilder()
                .leaseDuration(Duration.ofMillis(random.nextInt(1_000, 4_000)))
                .maxWait(Duration.ofSeconds(2))
                .onDisconnect(mode == null ? randomMode(burst) : mode)
                .enforcement(enforcement)
                .rollout(
                        random.nextInt(6) > 0 || enforcement != Enforcement.GLOBAL
                                ? Rollout.EVERYWHERE
                                : new Rollout(REGIONS.subList(0, random.nextInt(1, 3)), Rollout.WHOLE))
                .build();
    }

    private OnDisconnect randomMode(long burst) {
        Duration window = Duration.ofSeconds(random.nextInt(1, 12));
        return switch (random.nextInt(7)) {
            case 0, 1, 2 ->
                algorithm instanceof Algorithm.Quota
                        ? OnDisconnect.DENY
                        : new OnDisconnect.Emergency(
                                1 + random.nextLong(burst * List.of(1, 3, 30).get(random.nextInt(3))), window);
            case 3 -> new OnDisconnect.Local(new Rate(5, Duration.ofSeconds(1)), 5, window);
            default -> OnDisconnect.DENY;
        };
    }

    private void fail(String what) {
        fault = fault == null ? what : fault;
    }
}
