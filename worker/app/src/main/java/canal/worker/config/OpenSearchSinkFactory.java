package canal.worker.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import canal.api.DestinationSpec;
import canal.api.OpenSearchSpec;
import canal.api.OperationSpec;
import canal.api.SnapshotSpec;
import canal.api.SourceSpec;
import canal.worker.filter.TableFilter;
import canal.worker.manifest.Manifest;
import canal.worker.manifest.Secrets;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.Sink;
import canal.worker.sink.broker.BrokerCredentials;
import canal.worker.sink.opensearch.OpenSearchSettings;
import canal.worker.sink.opensearch.OpenSearchSink;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds the OpenSearch sink and its settings from a manifest. */
final class OpenSearchSinkFactory {
    private OpenSearchSinkFactory() {}

    static Sink of(Manifest manifest, OpenSearchSpec opensearch) {
        DestinationSpec spec = manifest.spec();
        Secrets secrets = manifest.secrets();
        var credentials = BrokerCredentials.of(opensearch.credentialsSecretRef(), opensearch.tls(), secrets::value);
        var backfills = new HashMap<String, TableFilter>();
        for (OperationSpec operation : spec.operations()) {
            if (operation.backfill() != null) {
                backfills.put(
                        operation.name(), TableFilter.of(operation.backfill().tables(), List.of()));
            }
        }
        return new OpenSearchSink(new OpenSearchSettings(
                opensearch,
                manifest.name(),
                manifest.namespace(),
                authorization(opensearch, credentials.login(), secrets),
                credentials.tls() == null ? null : credentials.tls().context().context(),
                DestinationFactory.selection(manifest),
                spec.sources().stream()
                        .collect(toMap(
                                SourceSpec::name,
                                source -> SourceConfigFactory.endpoints(source, secrets)
                                        .toList())),
                backfills,
                spec.snapshot().mode() == SnapshotSpec.Mode.INITIAL));
    }

    private static @Nullable String authorization(
            OpenSearchSpec spec, BrokerCredentials.@Nullable Login login, Secrets secrets) {
        if (spec.apiKeySecretRef() == null) {
            return login == null ? null : "Basic " + base64(login.username() + ":" + login.password());
        }
        String key = secrets.value(spec.apiKeySecretRef()).strip();
        String encoded = key.contains(":") ? base64(key) : key;
        if (!encoded.matches("[-_+/=a-zA-Z0-9]+")) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "The Secret of the sink's apiKeySecretRef holds no API key. Give the key's encoded form alone, or id:key.");
        }
        return "ApiKey " + encoded;
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
