package io.headgate.policyfile;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.DescriptorUnit;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The ids of imported policies. One depends on the node's place in its tree and on nothing else, so an edited file
 * changes the same policies. It spells out no value, since ids appear in the ledger, logs and metrics.
 */
final class EnvoyIds {
    private static final int MAX_READABLE_CHARS = 100;
    private static final int HASH_BYTES = 8;

    private final String salt;

    EnvoyIds(String salt) {
        this.salt = salt;
    }

    String of(DescriptorNode node) {
        List<String> words = new ArrayList<>(List.of(node.domain()));
        List<String> place = new ArrayList<>(words);
        for (DescriptorNode.Entry entry : node.entries()) {
            words.add(entry.key());
            place.addAll(List.of(entry.key(), entry.value()));
        }
        return id(words, place);
    }

    String ofOverrides(String domain, DescriptorUnit unit) {
        String word = "per-" + PolicyWriter.spelling(unit);
        return id(List.of(domain, "override", word), List.of(domain, word));
    }

    private String id(List<String> words, List<String> place) {
        String readable = "envoy." + String.join(".", words).replaceAll("[^A-Za-z0-9._-]", "_");
        String whole = Stream.concat(Stream.of(salt), place.stream())
                .map(part -> part.length() + ":" + part)
                .collect(Collectors.joining());
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(whole.getBytes(UTF_8));
            return readable.substring(0, Math.min(readable.length(), MAX_READABLE_CHARS)) + "."
                    + HexFormat.of().formatHex(hash, 0, HASH_BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }
}
