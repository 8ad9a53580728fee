package canal.worker.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.Pem;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import javax.net.ssl.SSLException;

/** Turns a source's TLS settings into Netty's. */
final class TlsContexts {
    private TlsContexts() {}

    static SslContext of(Endpoint endpoint) {
        Tls tls = endpoint.tls();
        var builder = SslContextBuilder.forClient()
                .sslProvider(SslProvider.JDK)
                .endpointIdentificationAlgorithm(tls.mode() == Tls.Mode.VERIFY_IDENTITY ? "HTTPS" : null);
        try {
            if (tls.mode() == Tls.Mode.PREFERRED || tls.mode() == Tls.Mode.REQUIRED) {
                builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
            } else if (tls.caPem() != null) {
                builder.trustManager(stream(tls.caPem()));
            }
            if (tls.certificatePem() != null && tls.keyPem() != null) {
                builder.keyManager(stream(tls.certificatePem()), stream(Pem.asPkcs8(tls.keyPem())));
            }
            return builder.build();
        } catch (IllegalArgumentException | SSLException e) {
            throw new Problem(
                    Reason.TLS_FAILED,
                    "Cannot read the TLS files for %s. Give certificates as PEM, and the key as unencrypted PEM, "
                                    .formatted(endpoint.address())
                            + "in PKCS #8 or RSA form.",
                    e);
        }
    }

    private static InputStream stream(String pem) {
        return new ByteArrayInputStream(pem.getBytes(UTF_8));
    }
}
