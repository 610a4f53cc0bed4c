package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.Endpoint;
import io.headgate.policyfile.PolicyFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SampleRequestTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            scope: global                                   | {}
            scope: [user, team]                             | {"user_id":"example","attributes":{"team":"example"}}
            scope: tenant, key: o'neil                      | {"tenant_id":"o'\\''neil"}
            scope: ip, match: {ip: 10.0.0.0/8, route: /a/*} | {"ip":"10.0.0.0","route":"/a/example"}
            scope: credential, key: s3cret                  | {"tenant_id":"acme"}
            """)
    void theRequestFitsThePolicyUnlessThatWouldPrintASecret(String fields, String body) throws IOException {
        String text = "{id: a, sustained_rate: 1/s, burst_capacity: 1, " + fields + "}";
        PolicyFile file = PolicyFile.read("p", new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)));

        assertThat(SampleRequest.curl(new Endpoint("127.0.0.1", 1), file.policies()))
                .endsWith(" -d '" + body + "'");
    }
}
