package canal.worker.sink.mysql;

import static java.util.stream.Collectors.toSet;

import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The target's record of the tables that have held rows, which tells a table that has vanished from one that has never
 * been there. A table's mark commits with its first rows.
 */
final class FilledTables {
    /** A stored format: what a release has written, every later one must read. */
    private static final String COLUMNS = """
            (id VARCHAR(64) NOT NULL COMMENT 'as in the bookmark',
             table_schema VARCHAR(64) NOT NULL,
             table_name VARCHAR(64) NOT NULL,
             filled BOOLEAN NOT NULL COMMENT 'if so, the table is not created again',
             PRIMARY KEY (id, table_schema, table_name))
            ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin""";

    /** Its row says that the tables which were there at first have been marked. */
    private static final QualifiedName BEGUN = new QualifiedName("", "");

    private final TargetConnection target;
    private final StatementBatch statements;
    private final String table;
    private final String streamId;

    private FilledTables(MysqlSettings settings, String streamId, TargetConnection target, StatementBatch statements) {
        this.target = target;
        this.statements = statements;
        this.table = DdlRewriter.quoted(settings.filledTable());
        this.streamId = streamId;
    }

    /** Empty for an account that may not keep the record. No transaction may be open. */
    static Optional<FilledTables> open(
            MysqlSettings settings, String streamId, TargetConnection target, StatementBatch statements) {
        var filled = new FilledTables(settings, streamId, target, statements);
        Optional<String> refusal = Optional.empty();
        if (!target.has(settings.filledTable())) {
            refusal = target.run("CREATE TABLE IF NOT EXISTS " + filled.table + " " + COLUMNS)
                    .refusal();
        }
        refusal = refusal.or(() -> target.run(filled.marking(BEGUN, false)).refusal());
        if (refusal.isPresent() && !ServerErrorRedactor.isDenial(refusal.get())) {
            throw target.refused(refusal.get());
        }
        if (refusal.isEmpty() && !filled.has(BEGUN)) {
            filled.markThoseWithRows(settings);
        }
        return refusal.isEmpty() ? Optional.of(filled) : Optional.empty();
    }

    /** For {@code check}, which knows no stream's id. */
    static Set<QualifiedName> ofDestination(MysqlSettings settings, TargetConnection target) {
        return target
                .rows("SELECT table_schema, table_name FROM %s JOIN %s USING (id) WHERE filled AND destination = %s"
                        .formatted(
                                DdlRewriter.quoted(settings.filledTable()),
                                DdlRewriter.quoted(settings.bookmarkTable()),
                                SqlLiterals.text(settings.destination())))
                .stream()
                .map(row -> new QualifiedName(TargetConnection.cell(row, 0), TargetConnection.cell(row, 1)))
                .collect(toSet());
    }

    boolean has(QualifiedName name) {
        return !target.rows("SELECT 1 FROM " + table + where(name) + " AND filled")
                .isEmpty();
    }

    void mark(QualifiedName name) {
        statements.add(marking(name, true), StatementBatch.ANY, target::refused);
    }

    /** @param name a table, or a schema for all of its tables */
    void clear(QualifiedName name) {
        statements.add("UPDATE " + table + " SET filled = FALSE" + where(name), StatementBatch.ANY, target::refused);
    }

    Problem vanished(QualifiedName name) {
        return new Problem(
                Reason.CHANGE_NOT_APPLIED,
                "%s has no table %s, or hides it from this account. It has held rows, so it is not created empty. Restore it or its grants. To fill it anew, add a backfill of it to spec.operations and run: UPDATE %s SET filled = FALSE WHERE id = '%s' AND table_schema = '%s' AND table_name = '%s'"
                        .formatted(
                                target.address(),
                                SqlText.shown(name),
                                table,
                                streamId,
                                name.schema().replace("'", "''"),
                                name.table().replace("'", "''")));
    }

    /** Those that were copied by hand, or filled by a release that kept no record. */
    private void markThoseWithRows(MysqlSettings settings) {
        for (List<@Nullable String> row : target.rows(
                "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE = 'BASE TABLE' AND TABLE_SCHEMA NOT IN ('mysql', 'sys', 'performance_schema')")) {
            var name = new QualifiedName(TargetConnection.cell(row, 0), TargetConnection.cell(row, 1));
            if (!settings.isOwn(name) && settings.feeds(name) && mayHoldRows(name)) {
                mark(name);
            }
        }
        mark(BEGUN);
        statements.send();
    }

    private boolean mayHoldRows(QualifiedName name) {
        try {
            return target.holdsRows(name);
        } catch (Problem problem) {
            // A table that cannot be read is reported when the stream needs it.
            return true;
        }
    }

    /** It never takes a mark away. */
    private String marking(QualifiedName name, boolean filled) {
        return "INSERT INTO %s VALUES (%s, %s, %s, %s) ON DUPLICATE KEY UPDATE filled = filled OR %5$s"
                .formatted(
                        table,
                        SqlLiterals.text(streamId),
                        SqlLiterals.text(name.schema()),
                        SqlLiterals.text(name.table()),
                        filled);
    }

    private String where(QualifiedName name) {
        boolean wholeSchema = name.table().isEmpty();
        return " WHERE id = %s AND table_schema = %s%s"
                .formatted(
                        SqlLiterals.text(streamId),
                        SqlLiterals.text(name.schema()),
                        wholeSchema ? "" : " AND table_name = " + SqlLiterals.text(name.table()));
    }
}
