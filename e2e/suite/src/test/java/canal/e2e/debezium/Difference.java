package canal.e2e.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One field in which two records differ.
 *
 * @param path such as {@code /value/payload/after/id}. A struct's field is given by its name, and any other item by *
 * @param field the Connect schema of a row's cell, if the record has one, and else a missing node
 */
record Difference(Sent record, Sent ourRecord, String path, JsonNode theirs, JsonNode ours, JsonNode field) {
    private static final Set<String> CLOCKS = Set.of("ts_ms", "ts_us", "ts_ns");

    /** Compares the records of each topic in their order, field by field. */
    static List<Difference> between(List<Sent> theirs, List<Sent> ours) {
        var found = new ArrayList<Difference>();
        Map<String, List<Sent>> theirTopics = byTopic(theirs);
        Map<String, List<Sent>> ourTopics = byTopic(ours);
        for (String topic : Sets.union(theirTopics.keySet(), ourTopics.keySet())) {
            List<Sent> expected = theirTopics.getOrDefault(topic, List.of());
            List<Sent> actual = ourTopics.getOrDefault(topic, List.of());
            if (expected.size() != actual.size()) {
                Sent any = (expected.isEmpty() ? actual : expected).getFirst();
                found.add(new Difference(
                        any,
                        any,
                        "/count",
                        IntNode.valueOf(expected.size()),
                        IntNode.valueOf(actual.size()),
                        Sent.JSON.missingNode()));
                continue;
            }
            for (int i = 0; i < expected.size(); i++) {
                Sent record = expected.get(i);
                Sent ourRecord = actual.get(i);
                compare(
                        record,
                        ourRecord,
                        "/key",
                        TextNode.valueOf(record.key()),
                        TextNode.valueOf(ourRecord.key()),
                        found);
                compare(record, ourRecord, "/headers", record.headers(), ourRecord.headers(), found);
                compare(record, ourRecord, "/value", record.value(), ourRecord.value(), found);
            }
        }
        return found;
    }

    private static Map<String, List<Sent>> byTopic(List<Sent> records) {
        Map<String, List<Integer>> indexes = IntStream.range(0, records.size())
                .boxed()
                .collect(Collectors.groupingBy(i -> records.get(i).topic(), TreeMap::new, Collectors.toList()));
        return Maps.transformValues(indexes, own -> Lists.transform(own, records::get));
    }

    private static void compare(
            Sent record, Sent ourRecord, String path, JsonNode theirs, JsonNode ours, List<Difference> found) {
        if (theirs.isObject() && ours.isObject()) {
            List<String> theirNames = Lists.newArrayList(theirs.fieldNames());
            List<String> ourNames = Lists.newArrayList(ours.fieldNames());
            if (!path.equals("/headers")
                    && Set.copyOf(theirNames).equals(Set.copyOf(ourNames))
                    && !theirNames.equals(ourNames)) {
                found.add(new Difference(record, ourRecord, path + "/order", theirs, ours, Sent.JSON.missingNode()));
            }
            for (String name : Sets.union(new LinkedHashSet<>(theirNames), new LinkedHashSet<>(ourNames))) {
                if (!differsOnEachRun(record, path, name) || !ours.has(name)) {
                    compare(record, ourRecord, path + "/" + name, theirs.path(name), ours.path(name), found);
                }
            }
        } else if (theirs.isArray() && ours.isArray() && theirs.size() == ours.size()) {
            for (int i = 0; i < theirs.size(); i++) {
                compare(
                        record,
                        ourRecord,
                        path + "/" + theirs.get(i).path("field").asText("*"),
                        theirs.get(i),
                        ours.get(i),
                        found);
            }
        } else if (!theirs.toString().equals(ours.toString())) {
            found.add(new Difference(record, ourRecord, path, theirs, ours, schemaOf(record, path)));
        }
    }

    /** The connector's own clock, and the id of its run. */
    private static boolean differsOnEachRun(Sent record, String path, String name) {
        return name.equals("__debezium.context.runId")
                || (CLOCKS.contains(name)
                        && path.matches("/value(/payload)?")
                        && record.payload().has("source"));
    }

    private static JsonNode schemaOf(Sent record, String path) {
        JsonNode schema = record.value().path("schema");
        for (String name : Splitter.on('/').split(path.replaceFirst("^/value/payload/", ""))) {
            schema = schema.path("fields")
                    .valueStream()
                    .filter(field -> field.path("field").asText().equals(name))
                    .findFirst()
                    .orElse(Sent.JSON.missingNode());
        }
        return schema;
    }

    /** The name of the column, if the path leads to a cell or into a cell's schema. */
    String column() {
        return path.replaceFirst("^/value(/payload|/schema/fields)?(/before|/after)?(/fields)?/([^/]*).*", "$4");
    }

    @Override
    public String toString() {
        return "%s %s %s: Debezium %s, we %s"
                .formatted(
                        record.topic(),
                        path,
                        field.path("name").asText(field.path("type").asText()),
                        brief(theirs),
                        brief(ours));
    }

    /** From a little before the first character in which the two differ. */
    private String brief(JsonNode node) {
        int from = Math.max(
                0, Strings.commonPrefix(theirs.toString(), ours.toString()).length() - 30);
        return node.isMissingNode() ? "nothing" : Ascii.truncate(node.toString().substring(from), 120, "...");
    }
}
