package canal.worker.sink.postgresql.server;

import canal.worker.mysql.TlsSettings;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.ssl.WrappedFactory;

/** Gives the driver certificates from Secrets, where its own factories want files. The driver makes it by name. */
public final class PemSocketFactory extends WrappedFactory {
    private static final String MODE = "canal.tls.mode";
    private static final String CA = "canal.tls.ca";
    private static final String CERTIFICATE = "canal.tls.certificate";
    private static final String KEY = "canal.tls.key";

    public PemSocketFactory(Properties properties) {
        var tls = new TlsSettings(
                TlsSettings.Mode.valueOf(Objects.requireNonNull(properties.getProperty(MODE))),
                properties.getProperty(CA),
                properties.getProperty(CERTIFICATE),
                properties.getProperty(KEY));
        factory = tls.sslContext("PostgreSQL").getSocketFactory();
    }

    static void configure(TlsSettings tls, Properties properties) {
        properties.setProperty(
                "sslmode",
                switch (tls.mode()) {
                    case DISABLED -> "disable";
                    case PREFERRED -> "prefer";
                    case REQUIRED -> "require";
                    case VERIFY_CA, VERIFY_IDENTITY -> tls.checksName() ? "verify-full" : "verify-ca";
                });
        properties.setProperty("sslfactory", PemSocketFactory.class.getName());
        properties.setProperty(MODE, tls.mode().name());
        put(properties, CA, tls.caPem());
        put(properties, CERTIFICATE, tls.certificatePem());
        put(properties, KEY, tls.keyPem());
    }

    private static void put(Properties properties, String name, @Nullable String pem) {
        if (pem != null) {
            properties.setProperty(name, pem);
        }
    }
}
