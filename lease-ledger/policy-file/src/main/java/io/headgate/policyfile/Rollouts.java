package io.headgate.policyfile;

import io.headgate.model.policy.Rollout;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The {@code rollout} field. */
final class Rollouts {
    private static final String REGIONS = "regions";
    private static final String PERCENT = "percent";

    private Rollouts() {}

    static Rollout read(Value value) {
        Map<String, Value> parts = value.parts(List.of(REGIONS, PERCENT), "{regions: [eu], percent: 10}");
        Value regions = parts.get(REGIONS);
        Value percent = parts.get(PERCENT);
        if (regions != null && regions.texts().isEmpty()) {
            throw regions.place().error("the list is empty; remove it for all regions, or write percent: 0 for none");
        }
        return new Rollout(
                regions == null ? List.of() : regions.texts(),
                percent == null ? Rollout.WHOLE : percent.as(Rollouts::basisPoints));
    }

    static Map<String, Object> write(Rollout rollout) {
        Map<String, Object> parts = new LinkedHashMap<>();
        if (!rollout.regions().isEmpty()) {
            parts.put(REGIONS, new ArrayList<>(rollout.regions()));
        }
        int points = rollout.basisPoints();
        parts.put(PERCENT, points % 100 == 0 ? (Object) (points / 100) : (Object) (points / 100.0));
        return parts;
    }

    private static int basisPoints(String text) {
        BigDecimal points = Numbers.decimal(Numbers.shortText(text).replaceFirst("\\h*%$", ""))
                .movePointRight(2);
        if (points.compareTo(BigDecimal.valueOf(Rollout.WHOLE)) > 0
                || points.stripTrailingZeros().scale() > 0) {
            throw new IllegalArgumentException("must be from 0 to 100, with at most two decimals");
        }
        return points.intValueExact();
    }
}
