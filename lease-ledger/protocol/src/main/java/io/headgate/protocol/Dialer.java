package io.headgate.protocol;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.tls.BearerToken;
import io.headgate.tls.Tls;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.util.List;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** How a client reaches coordinators, and proves who it is. Any thread may call it. */
public final class Dialer {
    public static final Dialer PLAIN = new Dialer(null, null);

    private static final Metadata.Key<String> AUTHORIZATION =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

    private final @Nullable SslContext context;
    private final @Nullable BearerToken token;

    public Dialer(@Nullable Tls tls, @Nullable BearerToken token) {
        this.context = tls == null ? null : contextOf(tls);
        this.token = token;
    }

    /** Throws {@link StartupException} if the token would cross a network in the clear. */
    public void check(List<Endpoint> coordinators) {
        for (Endpoint coordinator : coordinators) {
            if (token != null && context == null && !coordinator.isLoopback()) {
                throw new StartupException("a token is not sent to " + coordinator
                        + " without TLS: give the cluster's CA certificate (--ca)");
            }
        }
    }

    public NettyChannelBuilder channelTo(Endpoint coordinator) {
        NettyChannelBuilder channel = NettyChannelBuilder.forAddress(coordinator.host(), coordinator.port())
                .disableRetry()
                .maxInboundMessageSize(LeaseService.MAX_MESSAGE_BYTES);
        if (token != null) {
            channel.intercept(showing(token));
        }
        return context == null ? channel.usePlaintext() : channel.sslContext(context);
    }

    /** Words a failure of TLS for the operator. Returns null if the call failed for another reason. */
    public @Nullable String explain(Status status) {
        if (context == null) {
            return status.getCode() == Status.Code.UNAVAILABLE
                            && String.valueOf(status.getDescription()).startsWith("Network closed")
                    ? "it closed the connection; if it uses TLS, give --ca or --tls-dir"
                    : null;
        }
        String explanation = null;
        for (Throwable cause = status.getCause(); cause != null; cause = cause.getCause()) {
            if (cause instanceof NotSslRecordException) {
                return "it does not use TLS";
            }
            if (cause instanceof CertPathBuilderException || cause instanceof CertPathValidatorException) {
                return "its certificate has expired, or is from an authority that is not trusted here";
            }
            if (cause instanceof SSLException) {
                String message = String.valueOf(cause.getMessage());
                explanation = message.contains("Received fatal alert")
                        ? "it refused our certificate or TLS version: " + message
                        : "TLS failed: " + message;
            }
        }
        return explanation;
    }

    private static SslContext contextOf(Tls tls) {
        SslContextBuilder builder = GrpcSslContexts.configure(SslContextBuilder.forClient(), SslProvider.JDK)
                .trustManager(tls.trustManager(Tls.Trust.COORDINATOR_OR_PROXY));
        try {
            return (tls.hasCertificate() ? builder.keyManager(tls.keyManager()) : builder).build();
        } catch (SSLException e) {
            throw new StartupException("cannot set up TLS: " + e.getMessage(), e);
        }
    }

    private static ClientInterceptor showing(BearerToken token) {
        return new ClientInterceptor() {
            @Override
            public <Q, A> ClientCall<Q, A> interceptCall(
                    MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
                return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
                    @Override
                    public void start(Listener<A> listener, Metadata headers) {
                        headers.put(AUTHORIZATION, token.header());
                        super.start(listener, headers);
                    }
                };
            }
        };
    }
}
