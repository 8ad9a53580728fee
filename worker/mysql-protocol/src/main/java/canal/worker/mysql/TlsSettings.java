package canal.worker.mysql;

import io.netty.handler.ssl.JdkSslContext;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How a connection is protected.
 *
 * @param caPem the authorities to trust when verifying, or null for the JDK's
 * @param certificatePem with {@code keyPem}, what we show to a server that asks for a client certificate
 */
public record TlsSettings(
        Mode mode,
        @Nullable String caPem,
        @Nullable String certificatePem,
        @Nullable String keyPem) {

    public static TlsSettings of(Mode mode) {
        return new TlsSettings(mode, null, null, null);
    }

    /**
     * Anybody can get a certificate from the public authorities, so such a certificate proves nothing unless the host
     * name is checked too.
     */
    public boolean checksName() {
        return mode == Mode.VERIFY_IDENTITY || (mode == Mode.VERIFY_CA && caPem == null);
    }

    /**
     * For a client library that takes the JDK's sockets. It must check the host's name itself.
     *
     * @param server for the message, if the certificates or the key cannot be read
     */
    public SSLContext sslContext(String server) {
        return ((JdkSslContext) new ClientTls(this, server, false).context()).context();
    }

    @Override
    public String toString() {
        return mode.toString();
    }

    /** As the mysql client's {@code --ssl-mode}. */
    public enum Mode {
        DISABLED,
        PREFERRED,
        REQUIRED,
        VERIFY_CA,
        VERIFY_IDENTITY
    }
}
