package canal.worker.sink.postgresql.mapping;

import static java.util.stream.Collectors.joining;

import canal.worker.schema.sql.QualifiedName;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Names and values as text in PostgreSQL's SQL. The session must have {@code standard_conforming_strings}. */
public final class Sql {
    private Sql() {}

    public static String name(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String name(QualifiedName table) {
        return name(table.schema()) + "." + name(table.table());
    }

    public static String names(Collection<String> names) {
        return names.stream().map(Sql::name).collect(joining(", "));
    }

    public static String literal(@Nullable String value) {
        return value == null ? "NULL" : "'" + value.replace("'", "''") + "'";
    }

    /** For a message. */
    public static String shown(QualifiedName table) {
        return table.schema() + "." + table.table();
    }
}
