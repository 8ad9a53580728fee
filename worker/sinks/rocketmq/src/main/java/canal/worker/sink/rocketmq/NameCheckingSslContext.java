package canal.worker.sink.rocketmq;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

/**
 * Checks that a server's certificate names the host that was dialled. RocketMQ's client asks for its TLS handler
 * without naming the host, so it gets one that is replaced as soon as the channel connects.
 */
final class NameCheckingSslContext extends JdkSslContext {
    NameCheckingSslContext(JdkSslContext trusting) {
        super(
                trusting.context(),
                true,
                trusting.cipherSuites(),
                IdentityCipherSuiteFilter.INSTANCE,
                null,
                ClientAuth.NONE,
                null,
                false);
    }

    @Override
    protected SslHandler newHandler(ByteBufAllocator allocator, boolean startTls) {
        return new SslHandler(checkingName(newEngine(allocator))) {
            @Override
            public void connect(
                    ChannelHandlerContext context, SocketAddress remote, SocketAddress local, ChannelPromise promise) {
                var server = (InetSocketAddress) remote;
                SSLEngine engine = checkingName(newEngine(allocator, server.getHostString(), server.getPort()));
                context.pipeline().replace(this, context.name(), new SslHandler(engine));
                var _ = context.connect(remote, local, promise);
            }
        };
    }

    private static SSLEngine checkingName(SSLEngine engine) {
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        engine.setSSLParameters(parameters);
        return engine;
    }
}
