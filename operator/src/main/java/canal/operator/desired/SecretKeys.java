package canal.operator.desired;

import canal.api.BrokerSpec;
import canal.api.BrokerTls;
import canal.api.CanalDestination;
import canal.api.DestinationSpec;
import canal.api.EnvVariable;
import canal.api.KafkaSpec;
import canal.api.MysqlAccount;
import canal.api.OAuthSpec;
import canal.api.OpenSearchSpec;
import canal.api.PostgresqlSpec;
import canal.api.PulsarSpec;
import canal.api.RedisSpec;
import canal.api.SchemaRegistrySpec;
import canal.api.SecretKeyRef;
import canal.api.SecretRef;
import canal.api.SinkSpec;
import canal.api.StateSpec;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds the keys of Secrets that a destination's workers read. */
public final class SecretKeys {
    private final SortedMap<String, SortedSet<String>> keysBySecret = new TreeMap<>();

    private SecretKeys() {}

    public static SortedMap<String, SortedSet<String>> of(CanalDestination destination) {
        var keys = new SecretKeys();
        destination.getSpec().perSink().forEach(spec -> addAll(destination, spec, keys));
        return keys.keysBySecret;
    }

    private static void addAll(CanalDestination destination, DestinationSpec spec, SecretKeys keys) {
        spec.sources().forEach(keys::addAccount);
        keys.add(spec.tables().hashKeySecretRef());
        keys.addAccount(spec.sink().mysql());
        keys.addPostgresql(spec.sink().postgresql());
        keys.addOpenSearch(spec.sink().opensearch());
        keys.addRedis(spec.sink().redis());
        SinkSpec.Tcp tcp = spec.sink().tcp();
        if (generatesCredentials(spec)) {
            keys.addCredentials(new SecretRef(Metadata.names(destination).credentials()));
        } else if (tcp != null) {
            keys.addCredentials(tcp.credentialsSecretRef());
        }
        if (tcp != null && tcp.tls() != null) {
            keys.addCertificate(tcp.tls().certificateSecretRef());
            keys.add(tcp.tls().clientCaSecretRef());
        }
        spec.sink().broker().ifPresent(keys::addBroker);
        StateSpec.Etcd etcd = spec.state().etcd();
        if (etcd != null) {
            keys.add(etcd.tls().caSecretRef());
            keys.addCertificate(etcd.tls().clientCertificateSecretRef());
            keys.addCredentials(etcd.credentialsSecretRef());
        }
        KafkaSpec kafka = spec.sink().kafka();
        OAuthSpec oauth = kafka == null ? null : kafka.oauth();
        if (oauth != null) {
            keys.add(oauth.clientSecretRef());
            keys.add(oauth.caSecretRef());
        }
        for (EnvVariable variable : spec.pod().env()) {
            keys.add(variable.valueFrom() == null ? null : variable.valueFrom().secretKeyRef());
        }
    }

    public static boolean generatesCredentials(DestinationSpec spec) {
        SinkSpec.Tcp tcp = spec.tcpSink().orElse(null);
        return tcp != null && !tcp.anonymous() && tcp.credentialsSecretRef() == null;
    }

    private void addBroker(BrokerSpec broker) {
        addCredentials(broker.credentialsSecretRef());
        addTls(broker.tls());
        add(broker instanceof PulsarSpec pulsar ? pulsar.tokenSecretRef() : null);
        SchemaRegistrySpec registry = broker.schemaRegistry();
        if (registry != null) {
            addCredentials(registry.credentialsSecretRef());
            addTls(registry.tls());
        }
    }

    private void addRedis(@Nullable RedisSpec redis) {
        if (redis != null) {
            add(redis.passwordSecretRef());
            addTls(redis.tls());
            add(redis.sentinel() == null ? null : redis.sentinel().passwordSecretRef());
        }
    }

    private void addTls(@Nullable BrokerTls tls) {
        if (tls != null) {
            add(tls.caSecretRef());
            addCertificate(tls.clientCertificateSecretRef());
        }
    }

    private void addAccount(@Nullable MysqlAccount account) {
        if (account != null) {
            add(account.passwordSecretRef());
            add(account.tls().caSecretRef());
            addCertificate(account.tls().clientCertificateSecretRef());
        }
    }

    private void addOpenSearch(@Nullable OpenSearchSpec opensearch) {
        if (opensearch != null) {
            addCredentials(opensearch.credentialsSecretRef());
            add(opensearch.apiKeySecretRef());
            addTls(opensearch.tls());
        }
    }

    private void addPostgresql(@Nullable PostgresqlSpec postgresql) {
        if (postgresql != null) {
            add(postgresql.passwordSecretRef());
            add(postgresql.tls().caSecretRef());
            addCertificate(postgresql.tls().clientCertificateSecretRef());
        }
    }

    private void addCredentials(@Nullable SecretRef secret) {
        if (secret != null) {
            add(secret.username());
            add(secret.password());
        }
    }

    private void addCertificate(@Nullable SecretRef secret) {
        if (secret != null) {
            add(secret.certificate());
            add(secret.privateKey());
        }
    }

    private void add(@Nullable SecretKeyRef key) {
        if (key != null) {
            keysBySecret.computeIfAbsent(key.name(), _ -> new TreeSet<>()).add(key.key());
        }
    }
}
