package canal.worker.schema;

import canal.worker.schema.Traits.ForeignKey;
import canal.worker.schema.sql.Clause;
import canal.worker.schema.sql.Column;
import canal.worker.schema.sql.Column.Mark;
import java.util.ArrayList;
import java.util.List;

/** Follows a table's foreign keys by name, the names that InnoDB makes up included. They only feed a warning. */
final class ForeignKeys {
    private ForeignKeys() {}

    static List<ForeignKey> after(TableDefinition old, List<Clause> clauses, List<Column> stated) {
        var keys = new ArrayList<>(old.traits().foreignKeys());
        String prefix = prefix(old.name());
        int number = keys.stream()
                .filter(key -> key.name().startsWith(prefix))
                .map(key -> key.name().substring(prefix.length()))
                .filter(suffix -> suffix.matches("\\d{1,9}"))
                .mapToInt(Integer::parseInt)
                .max()
                .orElse(0);
        for (Clause clause : clauses) {
            if (clause instanceof Clause.DropConstraint(String name)) {
                keys.removeIf(key -> key.name().equalsIgnoreCase(name));
            }
        }
        for (Column column : stated) {
            if (column.has(Mark.REFERENCES)) {
                keys.add(new ForeignKey(prefix + ++number, column.has(Mark.CASCADES)));
            }
        }
        for (Clause clause : clauses) {
            if (clause instanceof Clause.AddForeignKey(String name, boolean cascades)
                    && keys.stream().noneMatch(key -> key.name().equalsIgnoreCase(name))) {
                keys.add(new ForeignKey(name == null ? prefix + ++number : name, cascades));
            }
        }
        return keys;
    }

    static List<ForeignKey> renamed(TableDefinition table, TableName to) {
        String prefix = prefix(table.name());
        return table.traits().foreignKeys().stream()
                .map(key -> key.name().startsWith(prefix)
                        ? new ForeignKey(prefix(to) + key.name().substring(prefix.length()), key.cascades())
                        : key)
                .toList();
    }

    private static String prefix(TableName table) {
        return table.table() + "_ibfk_";
    }
}
