package canal.worker.sink.mysql;

import static java.util.stream.Collectors.joining;

import canal.worker.binlog.BinlogPosition;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table in the target that records resolved conflicts. Each record commits with its resolution, and so does the count. */
final class ConflictTable {
    /** A stored format: what a release has written, every later one must read. */
    private static final String COLUMNS = """
            (id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
             stream VARCHAR(64) NOT NULL COMMENT 'the id of the bookmark',
             destination VARCHAR(253) NOT NULL,
             resolved_at DATETIME(6) NOT NULL COMMENT 'in UTC',
             source_database VARCHAR(255) NOT NULL,
             source_table VARCHAR(255) NOT NULL,
             kind VARCHAR(16) NOT NULL,
             winner VARCHAR(6) NOT NULL,
             row_key MEDIUMTEXT NOT NULL,
             source_before MEDIUMTEXT COMMENT 'what the change expected, as JSON',
             source_row MEDIUMTEXT COMMENT 'what it left in the source',
             target_row MEDIUMTEXT COMMENT 'what it found in the target',
             position VARCHAR(600) NOT NULL)
            ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin""";

    /** Three such versions fit the smallest default packet, in hexadecimal. */
    private static final int MAX_ROW_CHARACTERS = 96 * 1024;

    private static final String CUT = "...";

    /** What the source did, and then what the target had done. */
    enum Kind {
        UPDATE_UPDATE("UpdateUpdate"),
        UPDATE_DELETE("UpdateDelete"),
        DELETE_UPDATE("DeleteUpdate"),
        INSERT_INSERT("InsertInsert"),
        UNIQUE_KEY("UniqueKey"),

        /** The row was found unequal after its changes had crossed. */
        DIVERGENCE("Divergence");

        private final String label;

        Kind(String label) {
            this.label = label;
        }
    }

    /** The source's side of a conflict. Rows are {@linkplain #json JSON}, and null where there is none. */
    record Change(
            QualifiedName table,
            BinlogPosition position,
            String key,
            @Nullable String before,
            @Nullable String after) {}

    private final MysqlSettings settings;
    private final TargetConnection target;
    private final StatementBatch statements;
    private final Marks marks;

    /** Creates it if it is missing and the spec resolves conflicts. No transaction may be open. */
    ConflictTable(MysqlSettings settings, TargetConnection target, StatementBatch statements, Marks marks) {
        this.settings = settings;
        this.target = target;
        this.statements = statements;
        this.marks = marks;
        if (settings.conflicts().resolves()) {
            target.createOwnTable(settings.conflictTable(), COLUMNS);
        }
    }

    /** Call it outside any savepoint. What a snapshot overwrites under {@code Stop} is no conflict, and is not recorded. */
    void add(Change change, Kind kind, boolean sourceWon, @Nullable String targetRow) {
        if (!settings.conflicts().resolves()) {
            return;
        }
        String values = Stream.<@Nullable String>of(
                        marks.stream(),
                        settings.destination(),
                        change.table().schema(),
                        change.table().table(),
                        kind.label,
                        sourceWon ? "Source" : "Target",
                        change.key(),
                        change.before(),
                        change.after(),
                        targetRow,
                        change.position().toString())
                .map(ConflictTable::sql)
                .collect(joining(","));
        statements.add(
                "INSERT INTO %s (resolved_at, stream, destination, source_database, source_table, kind, winner, row_key, source_before, source_row, target_row, position) VALUES (UTC_TIMESTAMP(6),%s)"
                        .formatted(DdlRewriter.quoted(settings.conflictTable()), values),
                1,
                this::refused);
        marks.remember(SinkMemory::withConflict);
    }

    /** An object with each value as a string or null. A long one is cut. */
    static String json(List<TargetColumn> columns, List<@Nullable String> values) {
        ObjectNode row = ApplyInstruction.JSON.createObjectNode();
        int room = MAX_ROW_CHARACTERS;
        for (int i = 0; i < columns.size(); i++) {
            String value = values.get(i);
            // Short values stay, whatever came before them.
            int most = Math.clamp(room, 64, ValueSql.MAX_SHOWN);
            if (value != null && value.length() > most) {
                value = value.substring(0, Character.isHighSurrogate(value.charAt(most - 1)) ? most - 1 : most) + CUT;
            }
            room -= value == null ? 0 : value.length();
            row.put(columns.get(i).name(), value);
        }
        return row.toString();
    }

    /** The same from SQL for each value. */
    static String jsonOfSql(List<TargetColumn> columns, List<String> values) {
        return json(
                columns, values.stream().<@Nullable String>map(ValueSql::shown).toList());
    }

    private static String sql(@Nullable String text) {
        return text == null ? "NULL" : SqlLiterals.text(text);
    }

    private Problem refused(String why) {
        return new Problem(
                Reason.SINK_FAILED,
                "Cannot record a conflict in %s on %s: %s. Grant the account CREATE, SELECT, INSERT there."
                        .formatted(SqlText.shown(settings.conflictTable()), target.address(), why));
    }
}
