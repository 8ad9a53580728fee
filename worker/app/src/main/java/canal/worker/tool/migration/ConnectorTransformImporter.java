package canal.worker.tool.migration;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Carries over a connector's chain of transforms. Routers and predicates work on the names of topics, so they are
 * applied to each table's here and now, for which the tables must be known. Any other transform is refused.
 */
final class ConnectorTransformImporter {
    private static final String NAME_THE_TABLES = "is imported only where table.include.list names each table";

    private final ConnectorSettings settings;
    private final DestinationDraft draft;
    private final ObjectNode kafka;
    private final String topicPrefix;
    private final boolean tablesAreKnown;

    /** By table, as far as the chain has come. An outbox leaves it. */
    private final Map<String, String> topics = new LinkedHashMap<>();

    private boolean allAreOutboxes;

    ConnectorTransformImporter(
            ConnectorSettings settings, DestinationDraft draft, ObjectNode kafka, ConnectorTables tables) {
        this.settings = settings;
        this.draft = draft;
        this.kafka = kafka;
        this.topicPrefix = kafka.path("topicPrefix").asText();
        this.tablesAreKnown = tables.names().isPresent();
        tables.names().orElse(List.of()).forEach(table -> topics.put(table, usualTopic(table)));
    }

    void carryOver() {
        for (String name : settings.list("transforms")) {
            String prefix = "transforms." + name + ".";
            String type = settings.text(prefix + "type").orElse("");
            switch (type.replaceFirst(
                    "^(io\\.debezium|org\\.apache\\.kafka\\.connect)\\.transforms\\.(outbox\\.)?", "")) {
                case "ExtractNewRecordState" -> flatten(prefix);
                case "EventRouter" -> outbox(prefix);
                case "RegexRouter" -> route(prefix, "regex", "replacement");
                case "ByLogicalTableRouter", "ToLogicalTopicRouter" -> logicalTables(prefix);
                default ->
                    refuse(
                            prefix,
                            "type",
                            "is a transform with no counterpart here. For a filter or a mask, add tables.rows or tables.columns to the manifest");
            }
            settings.unasked().stream()
                    .filter(key -> key.startsWith(prefix))
                    .forEach(key -> settings.refuse(key, "has no counterpart here"));
        }
        topics.forEach((table, topic) -> {
            if (!topic.equals(usualTopic(table))) {
                kafka.withArrayProperty("topicRules")
                        .addObject()
                        .put("tables", NamePattern.quote(table))
                        .put("topic", topic);
                draft.note(
                        "topicRules has the routed topics, from the tables' names as table.include.list spells them. Check their case.");
            }
        });
    }

    boolean sendsEnvelopes() {
        return !allAreOutboxes;
    }

    private void flatten(String prefix) {
        if (settings.has(prefix + "predicate")
                && !(tablesAreKnown && topics.values().stream().allMatch(predicate(prefix)))) {
            refuse(
                    prefix,
                    "predicate",
                    "may keep some tables from being flattened, and here all are or none. Name each table in table.include.list, or import them apart");
            return;
        }
        ObjectNode flatten = kafka.withObjectProperty("debezium").putObject("flatten");
        flatten.put("deletes", deletes(prefix));
        for (String kind : List.of("Fields", "Headers")) {
            String key = prefix + (kind.equals("Fields") ? "add.fields" : "add.headers");
            settings.list(key)
                    .forEach(field -> flatten.withArrayProperty("add" + kind).add(field));
            if (settings.isGiven(key + ".prefix")) {
                flatten.put(
                        "add" + kind + "Prefix", settings.text(key + ".prefix").orElse(""));
            }
        }
        var _ = settings.raw(prefix + "replace.null.with.default");
    }

    private String deletes(String prefix) {
        Optional<String> mode = settings.choice(
                prefix + "delete.tombstone.handling.mode",
                Map.of(
                        "tombstone", "Tombstone",
                        "drop", "Drop",
                        "rewrite", "Rewrite",
                        "rewrite-with-tombstone", "RewriteWithTombstone",
                        "delete-to-tombstone", "DeleteToTombstone"));
        boolean older = settings.has(prefix + "drop.tombstones") || settings.has(prefix + "delete.handling.mode");
        boolean drops = settings.flag(prefix + "drop.tombstones", true);
        String byOlderNames = settings.choice(
                        prefix + "delete.handling.mode",
                        Map.of(
                                "drop", drops ? "Drop" : "Tombstone",
                                "rewrite", drops ? "Rewrite" : "RewriteWithTombstone",
                                "none", "DeleteToTombstone"))
                .orElse(drops ? "Drop" : "Tombstone");
        if (mode.isEmpty()) {
            draft.note(
                    older
                            ? "flatten.deletes follows drop.tombstones and delete.handling.mode. Debezium 3.7 ignores both, and sends a Tombstone."
                            : "flatten.deletes is Tombstone, as in Debezium 3.7. Releases that have delete.handling.mode Drop deletes instead.");
        }
        return mode.orElse(older ? byOlderNames : "Tombstone");
    }

    private void outbox(String prefix) {
        var tables = new ArrayList<String>();
        if (!settings.has(prefix + "predicate")) {
            tables.add(".*");
            topics.clear();
        } else if (tablesAreKnown) {
            Predicate<String> applies = predicate(prefix);
            topics.forEach((table, topic) -> {
                if (applies.test(topic)) {
                    tables.add(NamePattern.quote(table));
                }
            });
            topics.values().removeIf(applies);
        } else {
            refuse(prefix, "predicate", NAME_THE_TABLES);
            return;
        }
        allAreOutboxes = topics.isEmpty();
        ObjectNode outbox = new ConnectorOutboxImporter(settings, draft, prefix).carryOver();
        if (!tables.isEmpty()) {
            kafka.withArrayProperty("outbox")
                    .addObject()
                    .put("tables", String.join("|", tables))
                    .setAll(outbox);
        }
    }

    /** It also renames the schemas after the topic, and by default adds the table's name to each key. */
    private void logicalTables(String prefix) {
        if (settings.flag(prefix + "key.enforce.uniqueness", true)) {
            refuse(
                    prefix,
                    "type",
                    "adds a field to each key, unless key.enforce.uniqueness is false. Keys would change, and move to other partitions");
        } else if (settings.flag("key.converter.schemas.enable", true)
                || settings.flag("value.converter.schemas.enable", true)
                || !ConnectorFormatImporter.isJson(
                        settings.text("value.converter").orElse("Json"))) {
            refuse(
                    prefix,
                    "type",
                    "renames the schemas that messages carry, which is not done here. It is imported only for JSON without schemas");
        } else {
            route(prefix, "topic.regex", "topic.replacement");
            settings.ignoreAllUnder(prefix);
        }
    }

    private void route(String prefix, String regexKey, String replacementKey) {
        if (!tablesAreKnown || kafka.has("outbox")) {
            refuse(prefix, "type", NAME_THE_TABLES + ", and not after an outbox");
            return;
        }
        Optional<Pattern> regex = pattern(prefix + regexKey);
        String replacement = settings.raw(prefix + replacementKey).orElse("").strip();
        Predicate<String> applies = predicate(prefix);
        UnaryOperator<String> router = topic -> {
            Optional<Matcher> match =
                    regex.map(pattern -> pattern.matcher(topic)).filter(Matcher::matches);
            return match.isPresent() && applies.test(topic) ? match.get().replaceFirst(replacement) : topic;
        };
        try {
            topics.replaceAll((_, topic) -> router.apply(topic));
            ObjectNode debezium = kafka.withObjectProperty("debezium");
            reroute(kafka, "statementTopic", topicPrefix, router);
            reroute(debezium, "transactionTopic", topicPrefix + ".transaction", router);
            reroute(debezium, "heartbeatTopic", "__debezium-heartbeat." + topicPrefix, router);
        } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
            settings.refuse(
                    prefix + replacementKey, "refers to something other than a group of the pattern. Write it out");
        }
    }

    private static void reroute(ObjectNode parent, String field, String byDefault, UnaryOperator<String> router) {
        String topic = parent.path(field).asText(byDefault);
        if (!router.apply(topic).equals(topic)) {
            parent.put(field, router.apply(topic));
        }
    }

    /** The topics to which a transform applies. */
    private Predicate<String> predicate(String prefix) {
        boolean negated = settings.flag(prefix + "negate", false);
        Optional<String> name = settings.text(prefix + "predicate");
        if (name.isEmpty()) {
            return _ -> true;
        }
        String own = "predicates." + name.get() + ".";
        if (!settings.text(own + "type").orElse("").endsWith("TopicNameMatches")) {
            settings.refuse(prefix + "predicate", "is not a TopicNameMatches, which is the only kind that is imported");
            return _ -> true;
        }
        Optional<Pattern> pattern = pattern(own + "pattern");
        return topic -> pattern.filter(found -> found.matches(topic)).isPresent() != negated;
    }

    private Optional<Pattern> pattern(String key) {
        try {
            Optional<Pattern> pattern = settings.text(key).map(Pattern::compile);
            if (pattern.isPresent() && !pattern.get().pattern().contains("&&")) {
                return pattern;
            }
        } catch (PatternSyntaxException _) {
            // Refused below.
        }
        settings.refuse(key, "is missing, or is a pattern that RE2 does not take. Rewrite it without look-around");
        return Optional.empty();
    }

    /** The transform's other settings would only repeat the refusal. */
    private void refuse(String prefix, String name, String why) {
        settings.refuse(prefix + name, why);
        settings.ignoreAllUnder(prefix);
    }

    private String usualTopic(String table) {
        return (topicPrefix + "." + table).replaceAll("[^-a-zA-Z0-9._]", "_");
    }
}
