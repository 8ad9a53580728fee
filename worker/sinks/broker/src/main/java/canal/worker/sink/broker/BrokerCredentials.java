package canal.worker.sink.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.BrokerSpec;
import canal.api.BrokerTls;
import canal.api.SecretKeyRef;
import canal.api.SecretRef;
import canal.worker.bytes.PemKeys;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** What a spec's Secrets hold for a broker. */
public record BrokerCredentials(
        @Nullable Login login, @Nullable Certificates tls) {
    public static BrokerCredentials of(BrokerSpec spec, Function<SecretKeyRef, String> secrets) {
        return of(spec.credentialsSecretRef(), spec.tls(), secrets);
    }

    public static BrokerCredentials of(
            @Nullable SecretRef login, @Nullable BrokerTls tls, Function<SecretKeyRef, String> secrets) {
        return new BrokerCredentials(
                login == null ? null : new Login(secrets.apply(login.username()), secrets.apply(login.password())),
                tls == null ? null : Certificates.of(tls, secrets));
    }

    public record Login(String username, String password) {
        @Override
        public String toString() {
            return username;
        }
    }

    /** All are PEM, and the key is in PKCS #8. */
    public record Certificates(
            @Nullable String authorities,
            @Nullable String certificate,
            @Nullable String key) {
        private static Certificates of(BrokerTls tls, Function<SecretKeyRef, String> secrets) {
            SecretRef client = tls.clientCertificateSecretRef();
            try {
                var certificates = new Certificates(
                        tls.caSecretRef() == null ? null : secrets.apply(tls.caSecretRef()),
                        client == null ? null : secrets.apply(client.certificate()),
                        client == null ? null : PemKeys.asPkcs8(secrets.apply(client.privateKey())));
                var _ = certificates.context();
                return certificates;
            } catch (IllegalArgumentException e) {
                throw unreadable(e);
            }
        }

        /** It checks the broker's certificate, and leaves the check of its name to the client that knows the name. */
        public JdkSslContext context() {
            var builder =
                    SslContextBuilder.forClient().sslProvider(SslProvider.JDK).endpointIdentificationAlgorithm(null);
            if (authorities != null) {
                builder.trustManager(stream(authorities));
            }
            if (certificate != null && key != null) {
                builder.keyManager(stream(certificate), stream(key));
            }
            try {
                return (JdkSslContext) builder.build();
            } catch (SSLException e) {
                throw unreadable(e);
            }
        }

        @Override
        public String toString() {
            return "certificates";
        }

        private static InputStream stream(String pem) {
            return new ByteArrayInputStream(pem.getBytes(UTF_8));
        }

        private static Problem unreadable(Exception cause) {
            return new Problem(
                    Reason.TLS_FAILED,
                    "Cannot read the Secrets of the sink's tls. Give certificates as PEM, and the key as unencrypted PEM, in PKCS #8, PKCS #1 or SEC 1 form.",
                    cause);
        }
    }
}
