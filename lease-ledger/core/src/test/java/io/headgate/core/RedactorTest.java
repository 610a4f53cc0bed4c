package io.headgate.core;

import static io.headgate.core.Orders.named;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.Address;
import io.headgate.model.KeyDigest;
import io.headgate.model.access.TokenHash;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedactorTest {
    private static final KeyDigest DIGEST = new KeyDigest(2, 3);

    private final Redactor redactor = new Redactor(DIGEST);

    @ParameterizedTest
    @CsvSource({
        "203.0.113.9/24, 203.0.113.0/24",
        "203.0.113.9/0, 0.0.0.0/0",
        "2001:db8::/32, 2001:db8::/32",
        "2001:db8:1:2::77/64, 2001:db8:1:2::/64",
        "2001:db8::1:77/112, 2001:db8:0:0:0:0:1:0/112"
    })
    void aRangeLosesTheAddressThatItWasWrittenWith(String given, String stored) {
        assertThat(storedRange(given)).isEqualTo(stored);
    }

    @ParameterizedTest
    @CsvSource({"203.0.113.9/32, 203.0.113.9", "2001:db8::77/128, 2001:db8::77", "::ffff:203.0.113.9/128, 203.0.113.9"})
    void aRangeOfOneAddressIsADigest(String given, String address) {
        assertThat(storedRange(given)).isEqualTo(KeyDigest.format(DIGEST.of(Address.parse(address))));
    }

    @Test
    void aReasonLosesAddressesTokensAndThePolicysCredentials() {
        Policy stored = redactor.policy(Policy.of("b", "credential", Action.BLOCK).toBuilder()
                .key(List.of("sk live/1"))
                .build());

        String reason = redactor.reason(
                "key=sk live/1, seen from 203.0.113.9. and [2001:db8::7] at 12:30:05 with " + TokenHash.newToken(),
                Stream.of(stored));

        assertThat(reason.replaceAll("digest:[0-9a-f]{16}", "#"))
                .isEqualTo("key=#, seen from #. and [#] at 12:30:05 with #");
        assertThat(reason).contains(stored.key().get(0));
    }

    private String storedRange(String range) {
        return redactor.policy(named("p", 1).toBuilder()
                        .match(Map.of("ip", List.of(range)))
                        .build())
                .match()
                .get("ip")
                .get(0);
    }
}
