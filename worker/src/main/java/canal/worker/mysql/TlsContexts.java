package canal.worker.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Base64;
import java.util.HexFormat;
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
                builder.keyManager(stream(tls.certificatePem()), stream(asPkcs8(tls.keyPem())));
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

    /** MySQL and cert-manager both write bare RSA keys, which the JDK reads only inside this envelope. */
    private static String asPkcs8(String keyPem) {
        if (!keyPem.contains("BEGIN RSA PRIVATE KEY")) {
            return keyPem;
        }
        byte[] key = Passwords.pemBody(keyPem);
        String envelope = "3082%04x020100300d06092a864886f70d01010105000482%04x".formatted(key.length + 22, key.length);
        byte[] wrapped = new Message()
                .bytes(HexFormat.of().parseHex(envelope))
                .bytes(key)
                .toBytes();
        return "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
                .formatted(Base64.getEncoder().encodeToString(wrapped));
    }

    private static InputStream stream(String pem) {
        return new ByteArrayInputStream(pem.getBytes(UTF_8));
    }
}
