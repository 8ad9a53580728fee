package canal.worker.tool.migration;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;

/**
 * The offset that Debezium has stored. Inside a transaction, its file, position and GTID set all say where that
 * transaction begins, and {@code event} and {@code row} how much of it was sent.
 */
record ConnectorOffset(JsonNode fields) {
    private static final Pattern MARIADB_GTID = Pattern.compile("\\d{1,10}-\\d{1,10}-\\d{1,18}");
    private static final Pattern MYSQL_FROM_ONE = Pattern.compile("[-\\p{XDigit}]{36}:1(?:[-:][-:\\w]*)?");
    private static final String COLLECTIONS = "incremental_snapshot_collections";

    /** What Debezium was copying when it stopped, apart from an incremental snapshot. */
    enum Copy {
        NONE,
        INITIAL,
        BLOCKING
    }

    boolean isValid() {
        return !file().isBlank() && fields.path("pos").asText().matches("\\d{1,18}");
    }

    String file() {
        return fields.path("file").asText("");
    }

    long position() {
        return fields.path("pos").asLong();
    }

    boolean isInsideTransaction() {
        return fields.path("event").asLong() > 0 || fields.path("row").asLong() > 0;
    }

    boolean hasGtids() {
        return !gtids().isEmpty();
    }

    /**
     * The GTID set, if it is known to hold all that was sent and nothing else. A connector that began with no set lists
     * only the transactions that it has seen, and counts the first of them before it is sent.
     *
     * @param beganWithoutSet whether the connector took no set from the server when it began
     */
    Optional<String> exactGtidSet(boolean beganWithoutSet) {
        List<String> gtids = gtids();
        if (gtids.isEmpty()) {
            return Optional.empty();
        }
        if (gtids.stream().allMatch(MARIADB_GTID.asMatchPredicate())) {
            boolean mayCountItself = beganWithoutSet || (gtids.size() == 1 && sequenceOf(gtids.getFirst()) == 1);
            return mayCountItself ? Optional.empty() : Optional.of(lastOfEachDomain(gtids));
        }
        boolean mayCountItself = gtids.size() == 1 && gtids.getFirst().matches(".{36}:1(-1)?");
        return mayCountItself || !gtids.stream().allMatch(MYSQL_FROM_ONE.asMatchPredicate())
                ? Optional.empty()
                : Optional.of(String.join(",", gtids));
    }

    /** Debezium 3 names the kind of snapshot and says when it is over. Before that, the field was true until then. */
    Copy unfinishedCopy() {
        if (fields.path("snapshot_completed").asBoolean()) {
            return Copy.NONE;
        }
        return switch (fields.path("snapshot").asText("false").toLowerCase(Locale.ROOT)) {
            case "false", "incremental" -> Copy.NONE;
            case "blocking" -> Copy.BLOCKING;
            default -> Copy.INITIAL;
        };
    }

    /** The tables that an incremental snapshot has not finished, each as schema.table. */
    List<String> incrementalTables() {
        return incrementalJson()
                .map(tables -> tables.findValuesAsText(COLLECTIONS + "_id"))
                .orElseGet(() -> Splitter.on(',')
                        .trimResults()
                        .omitEmptyStrings()
                        .splitToList(fields.path(COLLECTIONS).asText("")))
                .stream()
                .map(table -> table.replaceAll("[`\"]", ""))
                .toList();
    }

    boolean hasIncrementalCondition() {
        return incrementalJson().stream()
                .flatMap(tables -> tables.findValues(COLLECTIONS + "_additional_condition").stream())
                .anyMatch(condition -> !condition.asText("").isBlank());
    }

    /** Debezium 1 wrote a list with commas instead. */
    private Optional<JsonNode> incrementalJson() {
        try {
            return Optional.of(
                            ConnectorFile.JSON.readTree(fields.path(COLLECTIONS).asText("")))
                    .filter(JsonNode::isArray);
        } catch (JsonProcessingException _) {
            return Optional.empty();
        }
    }

    private List<String> gtids() {
        return Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToList(fields.path("gtids").asText(""));
    }

    /** Debezium keeps a GTID for each server that has written in a domain, and MariaDB takes one for each domain. */
    private static String lastOfEachDomain(List<String> gtids) {
        var byDomain = new TreeMap<String, String>();
        for (String gtid : gtids) {
            byDomain.merge(
                    gtid.substring(0, gtid.indexOf('-')),
                    gtid,
                    BinaryOperator.maxBy(Comparator.comparingLong(ConnectorOffset::sequenceOf)));
        }
        return String.join(",", byDomain.values());
    }

    private static long sequenceOf(String gtid) {
        return Long.parseLong(gtid.substring(gtid.lastIndexOf('-') + 1));
    }
}
