package io.headgate.serving;

import io.headgate.tls.Tls;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.jspecify.annotations.Nullable;

/** The metric that warns of a server's certificate running out. */
public final class Expiry {
    private Expiry() {}

    public static void report(@Nullable Tls tls, MeterRegistry registry) {
        if (tls != null && tls.hasCertificate()) {
            Gauge.builder("headgate.certificate.expiry", () -> tls.expiry().getEpochSecond())
                    .baseUnit("seconds")
                    .description("When the certificate in use expires, in Unix time")
                    .register(registry);
        }
    }
}
