package io.headgate.model.policy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A policy with some of its optional fields changed. {@link #build} checks them. */
public final class PolicyBuilder {
    private final Policy base;
    private List<String> scope;
    private List<String> key;
    private Map<String, List<String>> match;
    private List<String> replaces;
    private Duration leaseDuration;
    private Duration maxWait;
    private String owner;
    private OnDisconnect onDisconnect;
    private Enforcement enforcement;
    private Action action;
    private Rollout rollout;
    private long expiresAtMillis;
    private Algorithm algorithm;
    private boolean chargesRefused;
    private @Nullable DescriptorNode descriptor;

    PolicyBuilder(Policy base) {
        this.base = base;
        scope = base.scope();
        key = base.key();
        match = base.match();
        replaces = base.replaces();
        leaseDuration = base.leaseDuration();
        maxWait = base.maxWait();
        owner = base.owner();
        onDisconnect = base.onDisconnect();
        enforcement = base.enforcement();
        action = base.action();
        rollout = base.rollout();
        expiresAtMillis = base.expiresAtMillis();
        algorithm = base.algorithm();
        chargesRefused = base.chargesRefused();
        descriptor = base.descriptor();
    }

    public PolicyBuilder scope(List<String> value) {
        scope = value;
        return this;
    }

    public PolicyBuilder key(List<String> value) {
        key = value;
        return this;
    }

    public PolicyBuilder match(Map<String, List<String>> value) {
        match = value;
        return this;
    }

    public PolicyBuilder replaces(List<String> value) {
        replaces = value;
        return this;
    }

    public PolicyBuilder leaseDuration(Duration value) {
        leaseDuration = value;
        return this;
    }

    public PolicyBuilder maxWait(Duration value) {
        maxWait = value;
        return this;
    }

    public PolicyBuilder owner(String value) {
        owner = value;
        return this;
    }

    public PolicyBuilder onDisconnect(OnDisconnect value) {
        onDisconnect = value;
        return this;
    }

    public PolicyBuilder enforcement(Enforcement value) {
        enforcement = value;
        return this;
    }

    public PolicyBuilder action(Action value) {
        action = value;
        return this;
    }

    public PolicyBuilder rollout(Rollout value) {
        rollout = value;
        return this;
    }

    public PolicyBuilder expiresAtMillis(long value) {
        expiresAtMillis = value;
        return this;
    }

    public PolicyBuilder algorithm(Algorithm value) {
        algorithm = value;
        return this;
    }

    public PolicyBuilder chargesRefused(boolean value) {
        chargesRefused = value;
        return this;
    }

    public PolicyBuilder descriptor(@Nullable DescriptorNode value) {
        descriptor = value;
        return this;
    }

    public Policy build() {
        return new Policy(
                base.id(),
                scope,
                key,
                match,
                replaces,
                base.sustainedRate(),
                base.burstTokens(),
                leaseDuration,
                maxWait,
                owner,
                onDisconnect,
                enforcement,
                action,
                rollout,
                expiresAtMillis,
                algorithm,
                chargesRefused,
                descriptor);
    }
}
