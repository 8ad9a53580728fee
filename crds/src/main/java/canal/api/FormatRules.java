package canal.api;

import java.util.HashSet;
import java.util.List;

/** The part of {@link SpecRules} that concerns the format of messages. */
final class FormatRules {
    private static final String ENVELOPE_FIELD = "(op|ts_[mun]s"
            + "|(source\\.)?(version|connector|name|snapshot|db|sequence|table|server_id|gtid|file|pos|row|thread|query)"
            + "|source\\.ts_[mun]s|(transaction\\.)?(id|total_order|data_collection_order))(:[^:]+)?";

    private final SpecRules rules;

    FormatRules(SpecRules rules) {
        this.rules = rules;
    }

    void stdout(String path, StdoutSpec stdout) {
        boolean debezium = stdout.format() == FormatSpec.Format.DEBEZIUM_JSON;
        if (rules.require(debezium || stdout.format() == FormatSpec.Format.FLAT_JSON, path, StdoutSpec.NEEDS_TEXT)) {
            format(path, stdout);
        }
        rules.require(
                debezium || (stdout.print() == StdoutSpec.Print.VALUES && stdout.topicPrefix() == null),
                path,
                StdoutSpec.HAS_NO_TOPICS);
    }

    void format(String path, FormatSpec spec) {
        boolean debezium = spec.format().hasEnvelopes();
        String prefix = spec.topicPrefix();
        rules.require(prefix != null || !debezium, path, FormatSpec.NEEDS_PREFIX);
        rules.require(
                prefix == null || SpecRules.matches(FormatSpec.PREFIX, FormatSpec.MAX_PREFIX, prefix),
                path + ".topicPrefix",
                "use 1 to " + FormatSpec.MAX_PREFIX + " letters, digits, '-', '_' and '.'");
        rules.require(debezium || !spec.givesDebeziumOptions(), path, FormatSpec.NEEDS_DEBEZIUM);
        rules.require(
                !spec.enumLabels() || spec.format() == FormatSpec.Format.FLAT_JSON, path, FormatSpec.NEEDS_FLAT_JSON);
        DebeziumSpec.Flatten flatten = spec.debezium().flatten();
        boolean emptyDeletes = flatten != null
                && (flatten.deletes() == DebeziumSpec.Deletes.TOMBSTONE
                        || flatten.deletes() == DebeziumSpec.Deletes.DELETE_TO_TOMBSTONE);
        rules.require(
                !emptyDeletes || spec instanceof KafkaSpec || spec.hasTombstones(), path, FormatSpec.LOSES_DELETES);
        debezium(path + ".debezium", spec.debezium());
    }

    void registry(String path, SchemaRegistrySpec registry) {
        rules.require(
                SpecRules.matches(SchemaRegistrySpec.URL, SchemaRegistrySpec.MAX_URL, registry.url()),
                path + ".url",
                "give one URL such as https://registry:8081, and put a login in credentialsSecretRef");
        rules.require(
                registry.tls() == null || registry.url().startsWith("https://"), path, SchemaRegistrySpec.NEEDS_HTTPS);
        rules.secret(path + ".credentialsSecretRef", registry.credentialsSecretRef());
    }

    private void debezium(String path, DebeziumSpec spec) {
        rules.range(path + ".heartbeatMillis", spec.heartbeatMillis(), 0, DebeziumSpec.MAX_HEARTBEAT_MILLIS);
        rules.each(path + ".keyColumns", spec.keyColumns(), (at, key) -> {
            rules.pattern(at + ".tables", key.tables());
            rules.require(!key.columns().isEmpty(), at + ".columns", "name at least one column");
        });
        DebeziumSpec.Flatten flatten = spec.flatten();
        if (flatten != null) {
            envelopeFields(path + ".flatten.addFields", flatten.addFields());
            envelopeFields(path + ".flatten.addHeaders", flatten.addHeaders());
        }
    }

    private void envelopeFields(String path, List<String> fields) {
        var seen = new HashSet<String>();
        rules.each(path, fields, (at, field) -> {
            rules.require(
                    SpecRules.matches(ENVELOPE_FIELD, 128, field.strip()),
                    at,
                    "name one field of the envelope, of its source or of its transaction, such as op, source.ts_ms or table:new_name");
            rules.require(seen.add(field.strip()), at, "it is listed twice: keep one entry");
        });
    }
}
