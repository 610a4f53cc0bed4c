package io.headgate.agent.server.envoy;

import com.google.protobuf.Duration;
import io.headgate.agent.Decision;
import io.headgate.agent.Descriptor;
import io.headgate.agent.Request;
import io.headgate.agent.http.HttpOutcome;
import io.headgate.agent.server.envoy.wire.RateLimitWire.RateLimitRequest;
import io.headgate.agent.server.envoy.wire.RateLimitWire.RateLimitResponse;
import io.headgate.agent.server.envoy.wire.RateLimitWire.RateLimitResponse.Code;
import io.headgate.agent.server.envoy.wire.RateLimitWire.Unit;
import io.headgate.model.policy.DescriptorUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Between Envoy's messages and the limiter's. A field at its default is left unset, as proto3 would leave it. */
final class RateLimitMapping {
    private static final long MAX_UINT32 = 0xffff_ffffL;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private RateLimitMapping() {}

    /** Throws {@link IllegalArgumentException}, with a message that never repeats a value. */
    static Request request(RateLimitRequest call) {
        long hits = Math.max(1, Integer.toUnsignedLong(call.getHitsAddend()));
        Descriptor[] descriptors = new Descriptor[call.getDescriptorsCount()];
        Arrays.setAll(descriptors, i -> descriptor(call.getDescriptors(i), hits));
        return new Request().descriptors(call.getDomain(), List.of(descriptors));
    }

    static RateLimitResponse response(Decision decision) {
        RateLimitResponse.Builder response = response(!decision.allowed(), decision.statuses());
        long retryAfter = HttpOutcome.retryAfterSeconds(decision);
        if (retryAfter > 0) {
            response.addResponseHeadersToAdd(
                    RateLimitResponse.Header.newBuilder().setKey("retry-after").setValue(Long.toString(retryAfter)));
        }
        return response.build();
    }

    /** For a call that cannot be decided. An error in its place would have Envoy admit the request. */
    static RateLimitResponse refusal(int descriptors) {
        return response(true, Collections.nCopies(descriptors, Descriptor.Status.REFUSED))
                .build();
    }

    private static Descriptor descriptor(RateLimitRequest.Descriptor wire, long callHits) {
        Descriptor.Entry[] entries = new Descriptor.Entry[wire.getEntriesCount()];
        Arrays.setAll(
                entries,
                i -> new Descriptor.Entry(
                        wire.getEntries(i).getKey(), wire.getEntries(i).getValue()));
        long hits = wire.hasHitsAddend() ? wire.getHitsAddend().getValue() : callHits;
        return new Descriptor(
                List.of(entries),
                // The field is unsigned.
                hits < 0 ? Long.MAX_VALUE : hits,
                wire.getIsNegativeHits(),
                wire.hasLimit() ? override(wire.getLimit()) : null);
    }

    private static Descriptor.Quota override(RateLimitRequest.OwnLimit limit) {
        return new Descriptor.Quota(
                Integer.toUnsignedLong(limit.getRequestsPerUnit()),
                limit.getUnit() == Unit.UNKNOWN
                        ? null
                        : DescriptorUnit.valueOf(limit.getUnit().name()),
                "");
    }

    private static RateLimitResponse.Builder response(boolean over, List<Descriptor.Status> statuses) {
        RateLimitResponse.Builder response = RateLimitResponse.newBuilder().setOverallCode(code(over));
        for (int i = 0; i < statuses.size(); i++) {
            response.addStatuses(status(statuses.get(i)));
        }
        return response;
    }

    static RateLimitResponse.Status status(Descriptor.Status status) {
        RateLimitResponse.Status.Builder wire =
                RateLimitResponse.Status.newBuilder().setCode(code(status.over()));
        Descriptor.Quota limit = status.limit();
        if (limit != null) {
            wire.setCurrentLimit(limit(limit));
        }
        if (status.remaining() > 0) {
            wire.setLimitRemaining(uint32(status.remaining()));
        }
        if (status.resetNanos() >= 0) {
            wire.setDurationUntilReset(
                    Duration.newBuilder().setSeconds(-Math.floorDiv(-status.resetNanos(), NANOS_PER_SECOND)));
        }
        return wire.build();
    }

    private static RateLimitResponse.Limit limit(Descriptor.Quota limit) {
        RateLimitResponse.Limit.Builder wire = RateLimitResponse.Limit.newBuilder();
        if (limit.requests() > 0) {
            wire.setRequestsPerUnit(uint32(limit.requests()));
        }
        DescriptorUnit unit = limit.unit();
        if (unit != null) {
            wire.setUnit(Unit.valueOf(unit.name()));
        }
        if (!limit.name().isEmpty()) {
            wire.setName(limit.name());
        }
        return wire.build();
    }

    private static Code code(boolean over) {
        return over ? Code.OVER_LIMIT : Code.OK;
    }

    private static int uint32(long count) {
        return (int) Math.min(count, MAX_UINT32);
    }
}
