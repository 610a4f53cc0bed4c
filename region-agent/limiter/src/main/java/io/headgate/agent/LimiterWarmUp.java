package io.headgate.agent;

import io.headgate.model.AccountId;
import io.headgate.model.KeyDigest;
import io.headgate.model.Share;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Comeback;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.model.stream.Outlook;
import io.headgate.model.stream.Recall;
import io.headgate.protocol.Codec;
import io.headgate.protocol.LeaseService;
import java.time.Duration;
import java.util.List;

/**
 * Takes a throwaway agent through one wait for a lease, in memory. Otherwise the first real wait of a process spends
 * its {@code max_wait} on loading classes.
 */
final class LimiterWarmUp implements Agent.Host {
    private static final String NAME = "warm-up";
    private static final KeyDigest DIGEST = new KeyDigest(0, 0);
    private static final Policy POLICY = Policy.of(NAME, Attributes.TENANT, new Rate(1, Duration.ofSeconds(1)), 100);

    private LimiterWarmUp() {}

    static void run() {
        Agent agent = new Agent(new Agent.Settings(NAME, NAME, 1, 1), new LimiterWarmUp());
        long burst = POLICY.limit().burst();
        Share slice = new Share(POLICY.limit().rate() / 4, burst / 4, burst / 4);
        AccountId account = new AccountId(NAME, DIGEST.of(NAME));
        List<Event> joining = List.of(
                new Event.Welcomed(DIGEST),
                new Event.PoliciesSet(List.of(new PolicyVersion(POLICY, 1))),
                new Event.Renewed(0, 0),
                new Event.Granted(AccountId.template(NAME), 1, slice));
        agent.connected();
        tell(agent, 1, joining, List.of(), List.of());
        var unused = agent.tryAcquireOrWait(new Request().tenant(NAME).cost(30), new Decision(), Long.MAX_VALUE);
        agent.step();
        tell(
                agent,
                1 + joining.size(),
                List.of(new Event.Forked(account, 2), new Event.Granted(account, 2, slice)),
                List.of(new Recall(account, slice)),
                List.of(new Outlook(account, slice, slice, Comeback.NONE, true, 1)));
        agent.leave();
    }

    private static void tell(
            Agent agent, long first, List<Event> events, List<Recall> recalls, List<Outlook> outlooks) {
        Codec<LeaderMessage> codec = LeaseService.HOLD_RPC.reply();
        agent.receive(codec.decode(
                codec.encode(new LeaderMessage.Update(1, 1, 1, 1, first, events, recalls, outlooks, 0, true))));
        agent.step();
    }

    @Override
    public long nanos() {
        return 0;
    }

    @Override
    public long wallMillis() {
        return 0;
    }

    @Override
    public long newNonce() {
        return 1;
    }

    @Override
    public void wake() {}

    @Override
    public void send(AgentMessage message) {
        LeaseService.HOLD_RPC.request().encode(message);
    }

    @Override
    public void reconnect() {}
}
