package io.headgate.policyfile;

import io.headgate.model.policy.Action;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rollout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.NonPrintableStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Policies as documents of maps, lists, strings and numbers, which {@link PolicyFile} reads back from YAML or JSON. */
public final class PolicyWriter {
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}&&[^\\n]]");

    private PolicyWriter() {}

    public static Map<String, Object> document(List<PolicyVersion> policies) {
        return Map.of(
                PolicyFile.POLICIES,
                policies.stream().map(PolicyWriter::document).toList());
    }

    public static Map<String, Object> document(PolicyVersion versioned) {
        Policy policy = versioned.policy();
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put(Field.ID.spelling(), policy.id());
        if (versioned.version() != 0) {
            fields.put(Field.VERSION.spelling(), versioned.version());
        }
        if (!policy.owner().isEmpty()) {
            fields.put(Field.OWNER.spelling(), policy.owner());
        }
        if (policy.descriptor() != null) {
            fields.put(Field.DESCRIPTOR.spelling(), DescriptorNodes.write(policy.descriptor()));
        } else {
            fields.put(
                    Field.SCOPE.spelling(), policy.scope().isEmpty() ? Attributes.GLOBAL : oneOrMany(policy.scope()));
        }
        if (!policy.key().isEmpty()) {
            fields.put(Field.KEY.spelling(), oneOrMany(policy.key()));
        }
        if (!policy.match().isEmpty()) {
            Map<String, Object> match = new LinkedHashMap<>();
            policy.match().forEach((name, values) -> match.put(name, oneOrMany(values)));
            fields.put(Field.MATCH.spelling(), match);
        }
        if (!policy.replaces().isEmpty()) {
            fields.put(Field.REPLACES.spelling(), new ArrayList<>(policy.replaces()));
        }
        if (policy.action() != Action.ENFORCE) {
            fields.put(Field.ACTION.spelling(), spelling(policy.action()));
        }
        if (!policy.rollout().equals(Rollout.EVERYWHERE)) {
            fields.put(Field.ROLLOUT.spelling(), Rollouts.write(policy.rollout()));
        }
        Algorithms.write(policy, fields);
        if (!policy.action().hasLimit()) {
            return fields;
        }
        if (policy.chargesRefused()) {
            fields.put(Field.CHARGE_REFUSED.spelling(), true);
        }
        fields.put(Field.LEASE_DURATION.spelling(), Durations.format(policy.leaseDuration()));
        fields.put(Field.MAX_WAIT.spelling(), Durations.format(policy.maxWait()));
        fields.put(Field.ON_DISCONNECT.spelling(), DisconnectModes.write(policy.onDisconnect()));
        fields.put(Field.ENFORCEMENT.spelling(), spelling(policy.enforcement()));
        fields.put(Field.WORST_CASE_OVERSHOOT.spelling(), Overshoot.of(policy));
        return fields;
    }

    static String spelling(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT);
    }

    /** The document as YAML that is safe to print on a terminal. */
    public static String yaml(Map<String, Object> document) {
        String readable = yaml(document, true);
        // YAML counts some control and direction characters as printable, and escapes them only with all non-ASCII.
        return INVISIBLE.matcher(readable).find() ? yaml(document, false) : readable;
    }

    private static String yaml(Map<String, Object> document, boolean keepUnicode) {
        return new Dump(DumpSettings.builder()
                        .setSchema(new CoreSchema())
                        .setDefaultFlowStyle(FlowStyle.BLOCK)
                        .setIndicatorIndent(2)
                        .setIndentWithIndicator(true)
                        .setSplitLines(false)
                        .setNonPrintableStyle(NonPrintableStyle.ESCAPE)
                        .setUseUnicodeEncoding(keepUnicode)
                        .build())
                .dumpToString(document);
    }

    // Lists are copied because the library writes one that appears twice as an alias.
    private static Object oneOrMany(List<String> values) {
        return values.size() == 1 ? values.get(0) : new ArrayList<>(values);
    }
}
