package canal.worker.config;

import canal.api.BrokerSpec;
import canal.api.FormatSpec;
import canal.api.SinkSpec;
import canal.api.SinkTablesSpec;
import canal.worker.sink.Sink;
import canal.worker.sink.broker.BrokerSink;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Equal for two sinks of one destination that get the same changes, and make the same bytes of them. */
record EncodingKey(String kind, SinkTablesSpec tables, JsonNode settings) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** These say how messages are sent, and not what they hold. A field that is missing here only costs speed. */
    private static final List<String> OF_THE_CONNECTION = List.of(
            "bootstrapServers",
            "nameServers",
            "addresses",
            "serviceUrl",
            "virtualHost",
            "exchange",
            "declare",
            "namespace",
            "producerGroup",
            "tls",
            "credentialsSecretRef",
            "saslMechanism",
            "oauth",
            "awsIam",
            "properties",
            "createTopics",
            "exactlyOnce",
            "cursorTopic");

    /** Null if the encoder does more than make bytes: it serves one target, collects Avro's schemas, or reports skipped rows. */
    static @Nullable EncodingKey of(SinkSpec sink, Sink built) {
        if (!(sink.chosen() instanceof FormatSpec spec)
                || spec.format() == FormatSpec.Format.AVRO
                || (spec instanceof BrokerSpec sending && sending.oversizedRows() == BrokerSpec.OversizedRows.SKIP)) {
            return null;
        }
        ObjectNode settings = JSON.<ObjectNode>valueToTree(spec).remove(OF_THE_CONNECTION);
        if (built instanceof BrokerSink broker && broker.takesChangesOfAnyTopic()) {
            settings.put("topic", "");
        }
        return new EncodingKey(sink.kind(), sink.ownTables(), settings);
    }
}
