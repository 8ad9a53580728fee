package canal.worker.sink;

import canal.worker.schema.sql.QualifiedName;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The target's name for each of the source's. Case is ignored, and a table's rule wins over its schema's. */
public final class TableRenames {
    private final Map<QualifiedName, QualifiedName> rules = new HashMap<>();

    /** @param rules between two tables, or between two schemas */
    public TableRenames(Map<QualifiedName, QualifiedName> rules) {
        rules.forEach((from, to) -> this.rules.put(folded(from), to));
    }

    /** Reads {@code schema} or {@code schema.table}. */
    public static QualifiedName parse(String name) {
        int dot = name.indexOf('.');
        return dot < 0
                ? new QualifiedName(name, "")
                : new QualifiedName(name.substring(0, dot), name.substring(dot + 1));
    }

    public QualifiedName apply(QualifiedName name) {
        QualifiedName schema = rules.get(folded(new QualifiedName(name.schema(), "")));
        return rules.getOrDefault(
                folded(name), schema == null ? name : new QualifiedName(schema.schema(), name.table()));
    }

    /** The source's tables that a rule brings to this one of the target's. */
    public List<QualifiedName> renamedTo(QualifiedName table) {
        return rules.keySet().stream()
                .map(from -> from.table().isEmpty() ? new QualifiedName(from.schema(), table.table()) : from)
                .filter(from -> folded(apply(from)).equals(folded(table)))
                .toList();
    }

    /** Where a schema's tables go: its own schema in the target, and each table that has a rule. */
    public List<QualifiedName> targetsOf(String schema) {
        Stream<QualifiedName> tables =
                rules.keySet().stream().filter(from -> from.schema().equalsIgnoreCase(schema));
        return Stream.concat(Stream.of(new QualifiedName(schema, "")), tables)
                .map(this::apply)
                .distinct()
                .toList();
    }

    /** Whether a rule brings tables of another schema to where this one goes. */
    public boolean sharesTarget(String schema) {
        String target = apply(new QualifiedName(schema, "")).schema();
        return rules.entrySet().stream()
                .anyMatch(rule -> !rule.getKey().schema().equalsIgnoreCase(schema)
                        && rule.getValue().schema().equalsIgnoreCase(target));
    }

    private static QualifiedName folded(QualifiedName name) {
        return new QualifiedName(
                name.schema().toLowerCase(Locale.ROOT), name.table().toLowerCase(Locale.ROOT));
    }
}
