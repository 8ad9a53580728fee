package canal.worker.tool.migration;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;

/**
 * One of the adapter's mappings, in a sink's terms.
 *
 * @param dataSource its key in {@code srcDataSources}
 * @param tables the first is the one whose rows it writes, and the others are joined to that
 * @param entry for the sink's {@code rename} or {@code indexes}
 */
record Route(String file, String dataSource, List<Table> tables, Optional<ObjectNode> entry) {
    /**
     * @param name empty for every table of the schema
     * @param columns empty for all
     * @param where in CEL, or empty
     */
    record Table(String schema, String name, List<String> columns, String where) {
        String pattern() {
            return quoted(schema) + "\\." + (name.isEmpty() ? ".*" : quoted(name));
        }

        String qualified() {
            return schema + "." + name;
        }

        private static String quoted(String name) {
            return name.replaceAll("[\\\\.^$|?*+()\\[\\]{}]", "\\\\$0");
        }
    }

    /** A mapping, or a part of one, for which there is no equivalent. The message is the reason, and quotes no value. */
    static final class NotCarriedException extends Exception {
        NotCarriedException(String why) {
            super(why, null, false, false);
        }
    }

    /** The table of a database that it writes to. Empty for an index, and for a whole database. */
    Optional<String> targetTable() {
        return mirrorsDatabase()
                ? Optional.empty()
                : Optional.of(entry.map(rule -> rule.path("to").asText())
                                .orElse(tables.getFirst().qualified()))
                        .filter(name -> !name.isEmpty());
    }

    boolean mirrorsDatabase() {
        return tables.getFirst().name().isEmpty();
    }
}
