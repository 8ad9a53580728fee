package canal.worker.mysql;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Checks a server's certificate, but lets the handshake finish whatever it finds. A server counts an unfinished handshake
 * against {@code max_connect_errors}. Whoever uses it must ask for the {@link #rejection} before sending any secret.
 */
final class DeferredTrustManager extends X509ExtendedTrustManager {
    private final X509ExtendedTrustManager verifier;
    private @Nullable CertificateException rejection = new CertificateException("it showed no certificate");

    DeferredTrustManager(X509ExtendedTrustManager verifier) {
        this.verifier = verifier;
    }

    /** Empty only once a certificate has passed. */
    Optional<CertificateException> rejection() {
        return Optional.ofNullable(rejection);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        if (rejection == null) {
            // This is a second handshake on a trusted connection. Nobody would ask for an objection after it, so it
            // must fail here.
            verifier.checkServerTrusted(chain, authType, engine);
            return;
        }
        try {
            verifier.checkServerTrusted(chain, authType, engine);
            rejection = null;
        } catch (CertificateException e) {
            rejection = e;
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        verifier.checkServerTrusted(chain, authType, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        verifier.checkServerTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        verifier.checkClientTrusted(chain, authType, engine);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        verifier.checkClientTrusted(chain, authType, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        verifier.checkClientTrusted(chain, authType);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return verifier.getAcceptedIssuers();
    }
}
