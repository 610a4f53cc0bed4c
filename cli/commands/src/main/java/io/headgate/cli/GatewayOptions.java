package io.headgate.cli;

import io.headgate.agent.http.HeaderStyle;
import io.headgate.agent.server.HttpOptions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** How an agent reads what a gateway forwards, and which headers it answers with. */
final class GatewayOptions {
    @Option(
            names = "--forward-auth-headers",
            split = ",",
            paramLabel = "ATTRIBUTE=HEADER",
            description = "The headers that /v1/forward-auth takes identity and cost from, such as"
                    + " tenant=X-Tenant-Id,cost=X-Cost. The gateway must set or remove each of them. Default: none.")
    private List<String> headers = new ArrayList<>();

    @Option(
            names = "--trusted-proxies",
            split = ",",
            paramLabel = "CIDR",
            description = "Proxies in front of the gateway, whose entries in X-Forwarded-For are believed."
                    + " Default: none, so the last entry is the client.")
    private List<String> trustedProxies = new ArrayList<>();

    @Option(
            names = "--rate-limit-headers",
            paramLabel = "STYLE",
            defaultValue = "none",
            description = "Tell clients what is left of a limit: draft-10, x-ratelimit, x-ratelimit-unix or none."
                    + " Default: ${DEFAULT-VALUE}.")
    private String headerStyle;

    HttpOptions load() {
        Map<String, String> headerOf = new LinkedHashMap<>();
        for (String pair : headers) {
            String[] parts = pair.split("=", 2);
            if (parts.length < 2) {
                throw new BadInputException("--forward-auth-headers: '" + pair + "' is not ATTRIBUTE=HEADER");
            }
            if (headerOf.put(parts[0], parts[1]) != null) {
                throw new BadInputException("--forward-auth-headers names " + parts[0] + " twice");
            }
        }
        HeaderStyle style = BadInputException.ifRefused("--rate-limit-headers: ", () -> HeaderStyle.named(headerStyle));
        return BadInputException.ifRefused("", () -> new HttpOptions(headerOf, trustedProxies, style));
    }
}
