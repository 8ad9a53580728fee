package canal.worker.tool.migration;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Decides about the settings of a connector that nothing has carried over. */
final class ConnectorLeftovers {
    /** A setting with no counterpart, which does no harm with these values. */
    private record Harmless(String key, String values, String otherwise) {}

    private static final String NEVER = "";

    private static final List<Harmless> HARMLESS = List.of(
            new Harmless("include.query", "false", "adds each statement to its rows"),
            new Harmless("include.schema.comments", "false", "adds comments to the schemas"),
            new Harmless("skip.messages.without.change", "false", "drops updates of excluded columns"),
            new Harmless("enable.time.adjuster", "true", "keeps years below 100"),
            new Harmless("post.processors", NEVER, "changes the rows"),
            new Harmless("column.propagate.source.type", NEVER, "adds the columns' types to the schemas"),
            new Harmless("datatype.propagate.source.type", NEVER, "adds the columns' types to the schemas"),
            new Harmless("topic.delimiter", "\\.", "names topics in another way"),
            new Harmless(
                    "topic.naming.strategy",
                    "io\\.debezium\\.schema\\.(Schema|Default)TopicNamingStrategy",
                    "names topics in another way"),
            new Harmless("source.struct.version", "v2", "changes the source block"),
            new Harmless("sourceinfo.struct.maker", "io\\.debezium\\.connector\\..*", "changes the source block"),
            new Harmless(
                    "transaction.metadata.factory",
                    ".*\\.DefaultTransactionMetadataFactory",
                    "changes the transaction block"),
            new Harmless("header.converter", ".*SimpleHeaderConverter", "writes headers in another way"),
            new Harmless(
                    ConnectorKafkaImporter.PRODUCER + "partitioner.class",
                    ".*\\.DefaultPartitioner",
                    "puts keys in other partitions"),
            new Harmless(
                    ConnectorKafkaImporter.PRODUCER + "partitioner.ignore.keys",
                    "false",
                    "puts keys in other partitions"),
            new Harmless(
                    ConnectorKafkaImporter.PRODUCER + "interceptor.classes",
                    ".*(Monitoring|Tracing)ProducerInterceptor",
                    "may change the records"));

    /** They run or tune parts that only Debezium has, ask for what is always done, or belong to something unused. */
    private static final Pattern MOOT = Pattern.compile(
            String.join(
                    "|",
                    "name|connector\\.class|tasks\\.max|database\\.server\\.id.*|bootstrap\\.servers",
                    "(schema\\.history|database\\.history|offset|snapshot(?!\\.select)|incremental\\.snapshot|internal|connect|errors|config|transforms|predicates)(\\..*)?",
                    "max\\.(batch|queue)\\..*|poll\\.interval\\.ms|binlog\\..*|min\\.row\\.count\\..*|retriable\\..*|record\\.processing\\..*",
                    "(database|driver)\\.(allowPublicKeyRetrieval|connectionTimeZone|serverTimezone|query\\.timeout\\.ms|protocol|jdbc\\.driver)",
                    "gtid\\.source\\.filter\\.dml\\.events|gtid\\.new\\.channel\\.position|connector\\.adapter|topic\\.cache\\.size",
                    "producer\\.override\\.((key|value)\\.serializer|acks|enable\\.idempotence|retries)",
                    "(key|value)\\.converter\\.(schemas\\.(enable|cache\\.size)|replace\\.null\\.with\\.default|ignore\\.default\\.for\\.nullables"
                            + "|basic\\.auth\\.credentials\\.source|schema\\.registry\\.ssl\\..*|enhanced\\.avro\\.schema\\.support)"));

    /** One of these that we do not know may protect data, or shape messages. */
    private static final Pattern WEIGHTY = Pattern.compile(
            "(?i).*(include|exclude|whitelist|blacklist|mask|truncate).*|(column|table|message|(key|value)\\.converter)\\..*");

    private ConnectorLeftovers() {}

    static void settle(ConnectorSettings settings, DestinationDraft draft) {
        for (Harmless setting : HARMLESS) {
            settings.requireLike(setting.key(), setting.values(), setting.otherwise() + ", which is not done here");
        }
        for (String key : List.of("gtid.source.includes", "gtid.source.excludes")) {
            if (settings.raw(key).isPresent() && settings.flag("gtid.source.filter.dml.events", true)) {
                settings.refuse(key, "drops the changes that some servers wrote, which is not done here");
            }
        }
        if (settings.has(ServerProperties.SINK_TYPE)) {
            draft.note("Headers are written as by Kafka Connect. Debezium Server wrote them as JSON.");
        }
        var others = new ArrayList<String>();
        for (String key : settings.unasked()) {
            if (MOOT.matcher(key).matches()) {
                continue;
            }
            if (WEIGHTY.matcher(key).matches() && !key.startsWith("topic.creation.")) {
                settings.refuse(key, "is not known here, and may protect data or shape messages");
            } else {
                // A word with no dot is more likely a stray piece of a value, and so perhaps of a password.
                others.add(key.contains(".") ? ConnectorSettings.shown(key) : "a setting with no dot in its name");
            }
        }
        if (!others.isEmpty()) {
            draft.note("Not carried over: "
                    + String.join(", ", others.stream().distinct().toList()) + ".");
        }
    }
}
