package io.headgate.policyfile;

import io.headgate.model.policy.OnDisconnect;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The {@code on_disconnect} field: {@code deny}, {@code {emergency: ...}} or {@code {local: ...}}. */
final class DisconnectModes {
    private static final String DENY = "deny";
    private static final String EMERGENCY = "emergency";
    private static final String LOCAL = "local";
    private static final String TOKENS = "tokens";
    private static final String RATE = "rate";
    private static final String BURST = "burst";
    private static final String FOR = "for";
    private static final String EMERGENCY_FORM = "{emergency: 100} or {emergency: {tokens: 100, for: 5m}}";
    private static final String LOCAL_FORM = "{local: {rate: 10/s, burst: 10, for: 5m}}";

    private DisconnectModes() {}

    static OnDisconnect read(Value value) {
        List<String> modes = List.of(DENY, EMERGENCY, LOCAL);
        if (!value.isMapping()) {
            String mode = value.oneOf(modes);
            if (mode.equals(DENY)) {
                return OnDisconnect.DENY;
            }
            throw value.place().error("needs its figures; write " + (mode.equals(LOCAL) ? LOCAL_FORM : EMERGENCY_FORM));
        }
        Map<String, Value> given = value.parts(List.of(EMERGENCY, LOCAL), "");
        if (given.size() != 1) {
            throw value.place().error("needs one mode: deny, " + EMERGENCY_FORM + ", or " + LOCAL_FORM);
        }
        Value emergency = given.get(EMERGENCY);
        return emergency != null
                ? emergency(emergency)
                : local(given.values().iterator().next());
    }

    static Object write(OnDisconnect mode) {
        Map<String, Object> parts = new LinkedHashMap<>();
        if (mode instanceof OnDisconnect.Emergency emergency) {
            parts.put(TOKENS, emergency.tokens());
        } else if (mode instanceof OnDisconnect.Local local) {
            parts.put(RATE, Rates.format(local.rate()));
            parts.put(BURST, local.burstTokens());
        } else {
            return DENY;
        }
        parts.put(FOR, Durations.format(mode.window()));
        return Map.of(mode instanceof OnDisconnect.Local ? LOCAL : EMERGENCY, parts);
    }

    private static OnDisconnect emergency(Value value) {
        if (!value.isMapping()) {
            return new OnDisconnect.Emergency(value.as(Numbers::whole), OnDisconnect.DEFAULT_WINDOW);
        }
        Map<String, Value> parts = value.parts(List.of(TOKENS, FOR), EMERGENCY_FORM);
        return new OnDisconnect.Emergency(required(value, parts, TOKENS).as(Numbers::whole), window(parts));
    }

    private static OnDisconnect local(Value value) {
        Map<String, Value> parts = value.parts(List.of(RATE, BURST, FOR), LOCAL_FORM);
        return new OnDisconnect.Local(
                required(value, parts, RATE).as(Rates::parse),
                required(value, parts, BURST).as(Numbers::whole),
                window(parts));
    }

    private static Duration window(Map<String, Value> parts) {
        Value window = parts.get(FOR);
        return window == null ? OnDisconnect.DEFAULT_WINDOW : window.as(Durations::parse);
    }

    private static Value required(Value whole, Map<String, Value> parts, String name) {
        Value part = parts.get(name);
        if (part == null) {
            throw whole.place().error("'" + name + "' is missing");
        }
        return part;
    }
}
