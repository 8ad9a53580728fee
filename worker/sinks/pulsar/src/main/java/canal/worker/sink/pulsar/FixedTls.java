package canal.worker.sink.pulsar;

import io.netty.handler.ssl.DelegatingSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.apache.pulsar.tls.PulsarTlsFactory;
import org.apache.pulsar.tls.TlsFactoryInitContext;
import org.apache.pulsar.tls.TlsHandle;
import org.apache.pulsar.tls.TlsPurpose;

/** Gives the client certificates from memory, where it would read files, and checks the name of every host. */
final class FixedTls implements PulsarTlsFactory {
    private record Handle<T>(T get) implements TlsHandle<T> {
        @Override
        public void dispose() {}
    }

    private final SslContext context;

    /** @param onFailure hears why a handshake has failed, which the client often reports only as a closed connection */
    FixedTls(SslContext certificates, Consumer<SSLException> onFailure) {
        context = new DelegatingSslContext(certificates) {
            @Override
            protected void initEngine(SSLEngine engine) {
                SSLParameters parameters = engine.getSSLParameters();
                parameters.setEndpointIdentificationAlgorithm("HTTPS");
                engine.setSSLParameters(parameters);
            }

            @Override
            protected void initHandler(SslHandler handler) {
                super.initHandler(handler);
                var _ = handler.handshakeFuture().addListener(done -> {
                    if (done.cause() instanceof SSLException failure) {
                        onFailure.accept(failure);
                    }
                });
            }
        };
    }

    @Override
    public CompletableFuture<Void> initialize(TlsFactoryInitContext unused) {
        return CompletableFuture.allOf();
    }

    @Override
    public <T> CompletableFuture<Optional<TlsHandle<T>>> createInstance(TlsPurpose purpose, Class<T> kind) {
        return createInstance(purpose, kind, _ -> {});
    }

    @Override
    public <T> CompletableFuture<Optional<TlsHandle<T>>> createInstance(
            TlsPurpose purpose, Class<T> kind, Consumer<T> onLoad) {
        if (kind != SslContext.class) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        onLoad.accept(kind.cast(context));
        return CompletableFuture.completedFuture(Optional.of(new Handle<>(kind.cast(context))));
    }

    @Override
    public void close() {}
}
