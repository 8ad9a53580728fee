package canal.worker.config;

import canal.api.BrokerSpec;
import canal.api.FormatSpec;
import canal.api.MysqlSinkSpec;
import canal.api.Names;
import canal.api.OpenSearchSpec;
import canal.api.PostgresqlSpec;
import canal.api.RedisSpec;
import canal.api.SecretRef;
import canal.api.SinkSpec;
import canal.api.StdoutSpec;
import canal.worker.debezium.DebeziumFormat;
import canal.worker.debezium.LineOutput;
import canal.worker.format.FlatJsonEncoder;
import canal.worker.manifest.Manifest;
import canal.worker.manifest.Secrets;
import canal.worker.problem.Problem;
import canal.worker.sink.Sink;
import canal.worker.sink.SinkRequirements;
import canal.worker.sink.stdout.StdoutSink;
import canal.worker.sink.tcp.ClientCredentials;
import canal.worker.sink.tcp.ServerTls;
import canal.worker.sink.tcp.TcpSettings;
import canal.worker.sink.tcp.TcpSink;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds the sink that a manifest asks for. A sink calls {@code fatal} at a failure that no retry can mend. */
public final class SinkFactory {
    private SinkFactory() {}

    public static Sink standalone(
            Manifest manifest, Resources resources, InetAddress bind, Path stateDir, Consumer<Problem> fatal) {
        SinkSpec.Tcp tcp = manifest.spec().sink().tcp();
        if (tcp == null) {
            return pushing(manifest, resources, fatal);
        }
        ClientCredentials credentials = credentials(manifest, tcp, () -> GeneratedCredentials.in(stateDir));
        return TcpSink.onceLeading(settings(manifest, tcp, new InetSocketAddress(bind, tcp.port()), credentials));
    }

    public static Sink inPod(
            Manifest manifest, Resources resources, Supplier<Optional<String>> leaderHost, Consumer<Problem> fatal) {
        SinkSpec.Tcp tcp = manifest.spec().sink().tcp();
        if (tcp == null) {
            return pushing(manifest, resources, fatal);
        }
        ClientCredentials credentials = credentials(
                manifest, tcp, () -> read(manifest.secrets(), new SecretRef(new Names(manifest.name()).credentials())));
        return TcpSink.relaying(settings(manifest, tcp, new InetSocketAddress(tcp.port()), credentials), leaderHost);
    }

    /** Throws as building the sink would, and opens no port. */
    public static void readSecrets(Manifest manifest, SinkSpec.Tcp tcp) {
        var _ = settings(
                manifest,
                tcp,
                new InetSocketAddress(0),
                credentials(manifest, tcp, () -> new ClientCredentials("", "")));
    }

    static ClientCredentials read(Secrets secrets, SecretRef secret) {
        return new ClientCredentials(secrets.value(secret.username()), secrets.value(secret.password()));
    }

    private static @Nullable ClientCredentials credentials(
            Manifest manifest, SinkSpec.Tcp tcp, Supplier<ClientCredentials> generated) {
        if (tcp.anonymous()) {
            return null;
        }
        SecretRef given = tcp.credentialsSecretRef();
        return given == null ? generated.get() : read(manifest.secrets(), given);
    }

    private static TcpSettings settings(
            Manifest manifest, SinkSpec.Tcp tcp, InetSocketAddress bind, @Nullable ClientCredentials credentials) {
        return new TcpSettings(
                manifest.name(),
                bind,
                credentials,
                tcp.isolateDdl(),
                Duration.ofSeconds(tcp.stalledAfterSeconds()),
                ZoneId.of(manifest.spec().timeZone()),
                tcp.tls() == null ? null : tls(tcp.tls(), manifest.secrets()));
    }

    private static ServerTls tls(SinkSpec.TcpTls tls, Secrets secrets) {
        return new ServerTls(
                secrets.value(tls.certificateSecretRef().certificate()),
                secrets.value(tls.certificateSecretRef().privateKey()),
                tls.clientCaSecretRef() == null ? null : secrets.value(tls.clientCaSecretRef()));
    }

    /** Any sink but TCP. Each kind is registered by one case here. Building one opens no connection. */
    public static Sink pushing(Manifest manifest, Resources resources, Consumer<Problem> fatal) {
        return switch (manifest.spec().sink().chosen()) {
            case BrokerSpec broker -> BrokerSinkFactory.sink(manifest, broker, resources.memory());
            case MysqlSinkSpec mysql -> MysqlSinkFactory.of(manifest, mysql);
            case OpenSearchSpec opensearch -> OpenSearchSinkFactory.of(manifest, opensearch);
            case PostgresqlSpec postgresql -> PostgresqlSinkFactory.of(manifest, postgresql);
            case RedisSpec redis -> RedisSinkFactory.of(manifest, redis);
            case StdoutSpec stdout -> stdout(manifest, stdout, fatal);
            default -> throw new IllegalArgumentException("Clients pull from the TCP sink");
        };
    }

    private static Sink stdout(Manifest manifest, StdoutSpec spec, Consumer<Problem> fatal) {
        // System.out would hide a failed write, and the cursor would pass lines that nobody got.
        var out = new FileOutputStream(FileDescriptor.out);
        if (spec.format() == FormatSpec.Format.DEBEZIUM_JSON) {
            var format = new DebeziumFormat(spec, DestinationFactory.selection(manifest));
            return new StdoutSink(out, () -> format.newEncoder(new LineOutput(format, spec.print())), format, fatal);
        }
        ZoneId zone = ZoneId.of(manifest.spec().timeZone());
        return new StdoutSink(out, () -> new FlatJsonEncoder(zone, spec.enumLabels()), SinkRequirements.NONE, fatal);
    }
}
