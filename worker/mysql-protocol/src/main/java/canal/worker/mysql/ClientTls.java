package canal.worker.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.PemKeys;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** A source's TLS settings as Netty takes them, for one connection. */
final class ClientTls {
    /** A bundle may hold comments and keys too. */
    private static final Pattern CERTIFICATE =
            Pattern.compile("-+BEGIN[^-]*CERTIFICATE-+[^-]++-+END[^-]*CERTIFICATE-+");

    private final SslContext context;
    private final @Nullable DeferredTrustManager trust;

    /** @throws Problem if the certificates or the key cannot be read */
    ClientTls(Endpoint endpoint) {
        this(endpoint.tls(), endpoint.address(), true);
    }

    /** @param deferred whether a server that is not trusted gets through the handshake, and shows in {@link #rejection} */
    ClientTls(TlsSettings tls, String server, boolean deferred) {
        var builder = SslContextBuilder.forClient()
                .sslProvider(SslProvider.JDK)
                .endpointIdentificationAlgorithm(tls.checksName() ? "HTTPS" : null);
        try {
            if (tls.mode() == TlsSettings.Mode.PREFERRED || tls.mode() == TlsSettings.Mode.REQUIRED) {
                trust = null;
                builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
            } else {
                X509ExtendedTrustManager verifier = verifier(tls.caPem());
                trust = deferred ? new DeferredTrustManager(verifier) : null;
                builder.trustManager(trust == null ? verifier : trust);
            }
            if (tls.certificatePem() != null && tls.keyPem() != null) {
                builder.keyManager(stream(tls.certificatePem()), stream(PemKeys.asPkcs8(tls.keyPem())));
            }
            context = builder.build();
        } catch (IllegalArgumentException | GeneralSecurityException | IOException e) {
            throw new Problem(
                    Reason.TLS_FAILED,
                    "Cannot read the TLS files for %s. Give certificates as PEM, and the key as unencrypted PEM, "
                                    .formatted(server)
                            + "in PKCS #8 or RSA form.",
                    e);
        }
    }

    SslContext context() {
        return context;
    }

    /** After the handshake, gives the reason why the server must not be trusted, if there is one. */
    Optional<CertificateException> rejection() {
        return trust == null ? Optional.empty() : trust.rejection();
    }

    private static X509ExtendedTrustManager verifier(@Nullable String caPem)
            throws GeneralSecurityException, IOException {
        var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(caPem == null ? null : authorities(caPem));
        return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    }

    private static KeyStore authorities(String pem) throws GeneralSecurityException, IOException {
        var store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (Matcher found = CERTIFICATE.matcher(pem); found.find(); ) {
            Certificate authority = CertificateFactory.getInstance("X.509").generateCertificate(stream(found.group()));
            store.setCertificateEntry(Integer.toString(store.size()), authority);
        }
        if (store.size() == 0) {
            throw new CertificateException("No certificate");
        }
        return store;
    }

    private static InputStream stream(String pem) {
        return new ByteArrayInputStream(pem.getBytes(UTF_8));
    }
}
