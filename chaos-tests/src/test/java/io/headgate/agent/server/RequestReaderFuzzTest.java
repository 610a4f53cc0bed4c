package io.headgate.agent.server;

import io.headgate.chaos.fuzz.Fuzz;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.junit.jupiter.api.Test;

/** In the reader's package, since the reader is not public. */
class RequestReaderFuzzTest {
    @Test
    void batches() throws Exception {
        RequestReader reader = new RequestReader();
        List<String> samples =
                List.of("{\"requests\": [{\"tenant_id\": \"a\", \"cost\": 2}, {}, {\"attributes\": {\"p\": \"q\"}}]}");
        Fuzz.bytes(samples, BadRequest.class, input -> reader.readBatch(Unpooled.wrappedBuffer(input)));
    }

    @Test
    void decisionRequests() throws Exception {
        RequestReader reader = new RequestReader();
        List<String> samples = List.of("""
                {"tenant_id": "acme", "credential_id": "k", "user_id": "u\\u00e9", "ip": "203.0.113.9",
                 "route": "/v1/search", "cost": 1, "attributes": {"plan": "paid", "tier": null}}
                """, "{\"ip\": \"2001:db8::1\", \"cost\": 3.0e1}");
        Fuzz.bytes(samples, BadRequest.class, input -> reader.read(Unpooled.wrappedBuffer(input)));
    }
}
