package io.headgate.coordinator.raft;

import io.headgate.model.Endpoint;
import io.headgate.tls.Tls;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.grpc.GrpcUtil;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslProvider;
import org.jspecify.annotations.Nullable;

/** How coordinators reach each other's Raft ports. Over TLS, both ends must show a coordinator's certificate. */
public final class PeerLinks {
    private final @Nullable GrpcTlsConfig config;
    private final @Nullable SslContext context;

    PeerLinks(@Nullable Tls tls) {
        config = tls == null
                ? null
                : GrpcTlsConfig.newBuilder()
                        .setKeyManager(tls.keyManager())
                        .setTrustManager(tls.trustManager(Tls.Trust.COORDINATOR))
                        .setMutualTls(true)
                        .setSslProvider(SslProvider.JDK)
                        .build();
        context = config == null ? null : GrpcUtil.buildSslContextForClient(config);
    }

    public NettyChannelBuilder channelTo(Endpoint peer) {
        NettyChannelBuilder channel = NettyChannelBuilder.forAddress(peer.host(), peer.port());
        return context == null ? channel.usePlaintext() : channel.sslContext(context);
    }

    /** For the time before Ratis opens the port. */
    NettyServerBuilder serverOn(Endpoint address) {
        NettyServerBuilder server = NettyServerBuilder.forAddress(address.socketAddress());
        return config == null ? server : server.sslContext(GrpcUtil.buildSslContextForServer(config));
    }

    void configure(Parameters ratis) {
        if (config != null) {
            GrpcConfigKeys.TLS.setConf(ratis, config);
        }
    }
}
