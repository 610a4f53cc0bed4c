package io.headgate.cli;

import io.headgate.coordinator.json.Json;
import io.headgate.model.Endpoint;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.ValuePattern;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A curl command for a request that one of the policies applies to. */
final class SampleRequest {
    private static final Map<String, String> BODY_FIELDS = Map.of(
            Attributes.TENANT, "tenant_id",
            Attributes.CREDENTIAL, "credential_id",
            Attributes.USER, "user_id",
            Attributes.IP, "ip",
            Attributes.ROUTE, "route");
    private static final Map<String, String> SAMPLES =
            Map.of(Attributes.TENANT, "acme", Attributes.IP, "203.0.113.9", Attributes.ROUTE, "/v1/search");
    private static final String ANY = "example";

    private SampleRequest() {}

    static String curl(Endpoint agent, List<PolicyVersion> policies) {
        Optional<DescriptorNode> node = policies.stream()
                .map(PolicyVersion::policy)
                .filter(policy -> policy.action().hasLimit())
                .flatMap(policy -> Stream.ofNullable(policy.descriptor()))
                .filter(each ->
                        !each.isForOverrides() && each.entries().stream().noneMatch(DescriptorNode.Entry::isSensitive))
                .findFirst();
        if (policies.get(0).policy().descriptor() != null && node.isPresent()) {
            return curl(agent + "/json", callTo(node.get()));
        }
        Map<String, String> attributes = policies.stream()
                .filter(each -> each.policy().descriptor() == null)
                .flatMap(each -> attributesFor(each.policy()).stream())
                .findFirst()
                .orElse(Map.of(Attributes.TENANT, sample(Attributes.TENANT)));
        Map<String, Object> body = new LinkedHashMap<>();
        Map<String, String> custom = new LinkedHashMap<>();
        attributes.forEach((name, value) -> {
            if (BODY_FIELDS.containsKey(name)) {
                body.put(BODY_FIELDS.get(name), value);
            } else {
                custom.put(name, value);
            }
        });
        if (!custom.isEmpty()) {
            body.put("attributes", custom);
        }
        return curl(agent + "/v1/decisions", body);
    }

    private static Map<String, Object> callTo(DescriptorNode node) {
        List<Map<String, String>> entries = node.entries().stream()
                .<Map<String, String>>map(entry -> new TreeMap<>(Map.of(
                        "key",
                        entry.key(),
                        "value",
                        entry.value().isEmpty() ? ANY : entry.value().replace("*", ANY))))
                .toList();
        Map<String, Object> body = new LinkedHashMap<>(Map.of("domain", node.domain()));
        body.put("descriptors", List.of(Map.of("entries", entries)));
        return body;
    }

    private static String curl(String target, Map<String, Object> body) {
        return "curl -i http://" + target + " -H 'Content-Type: application/json' -d '"
                + Json.compact(body).replace("'", "'\\''") + "'";
    }

    /** Empty if the policy names a credential, user or address, which the command would give away. */
    private static Optional<Map<String, String>> attributesFor(Policy policy) {
        if (!policy.key().isEmpty() && policy.scope().stream().anyMatch(Attributes::isSensitive)) {
            return Optional.empty();
        }
        Map<String, String> attributes = new LinkedHashMap<>();
        policy.scope().forEach(name -> attributes.put(name, sample(name)));
        for (Map.Entry<String, List<String>> match : policy.match().entrySet()) {
            String text = match.getValue().get(0);
            ValuePattern pattern = ValuePattern.parse(match.getKey(), text);
            if (pattern instanceof ValuePattern.Single && Attributes.isSensitive(match.getKey())) {
                return Optional.empty();
            }
            attributes.put(
                    match.getKey(),
                    pattern instanceof ValuePattern.Cidr
                            ? text.substring(0, text.indexOf('/'))
                            : text.replace("*", ANY));
        }
        for (int i = 0; i < policy.key().size(); i++) {
            attributes.put(policy.scope().get(i), policy.key().get(i));
        }
        return Optional.of(attributes);
    }

    private static String sample(String attribute) {
        return SAMPLES.getOrDefault(attribute, ANY);
    }
}
