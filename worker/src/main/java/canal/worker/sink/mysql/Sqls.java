package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import canal.worker.schema.sql.Name;
import java.util.HexFormat;
import java.util.List;

/** Small pieces of SQL and of messages. */
final class Sqls {
    /** Strict, so that nothing is cut to fit, yet open to all that a source can hold: zero dates, and 0 as an id. */
    static final String ROW_SETTINGS = """
            SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES', time_zone = '+00:00',
                timestamp = DEFAULT, foreign_key_checks = 1, sql_safe_updates = 0, sql_auto_is_null = 0,
                sql_notes = 0, completion_type = 0""";

    private Sqls() {}

    /** A literal that reads the same under every {@code sql_mode}. */
    static String text(String value) {
        return "_utf8mb4 X'" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "'";
    }

    /** A condition on {@code information_schema.TABLES}. */
    static String isTable(Name table) {
        return "TABLE_SCHEMA = " + text(table.schema()) + " AND TABLE_NAME = " + text(table.table());
    }

    static String shown(Name name) {
        return name.table().isEmpty() ? name.schema() : name.schema() + "." + name.table();
    }

    static String shown(List<Name> names) {
        return names.stream().map(Sqls::shown).collect(joining(", "));
    }
}
