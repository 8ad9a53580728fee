package canal.worker.sink.postgresql;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.SinkReport;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import canal.worker.sink.postgresql.mapping.TargetNames;
import canal.worker.sink.postgresql.server.FilledTables;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTable;
import canal.worker.sink.postgresql.server.TargetTable.Trait;
import canal.worker.sink.shard.ShardCheck;
import canal.worker.sink.shard.ShardSql.OwnTable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Compares the target's tables and grants with what the stream will need. It changes nothing. */
final class TargetCheck {
    private final PostgresqlSettings settings;
    private final TargetConnection target;
    private final SinkReport report;
    private final TargetNames names;
    private final String role;
    private final Set<String> failures = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();

    TargetCheck(PostgresqlSettings settings, TargetConnection target, SinkReport report) {
        this.settings = settings;
        this.target = target;
        this.report = report;
        this.role = Sql.name(target.value("SELECT current_user").orElseThrow());
        this.names = new TargetNames(
                settings.spec().rename(),
                (name, result) -> warnings.add(
                        "PostgreSQL cannot have the name %s, so it will be %s there. Choose another with rename."
                                .formatted(name, result)));
    }

    void run(Map<TableName, List<String>> tables) {
        if (target.holds("SELECT current_setting('transaction_read_only')::boolean")) {
            failures.add(target + " accepts no writes. Give the address of the primary.");
        }
        boolean hasRecord = isUsable(find(settings.bookmarkTable()));
        hasRecord &= isUsable(find(TargetNames.filled(settings.bookmarkTable())));
        settings.letterTable().ifPresent(this::find);
        int missing = 0;
        for (Map.Entry<TableName, List<String>> source : tables.entrySet()) {
            QualifiedName name = names.table(source.getKey());
            List<String> columns = source.getValue().stream()
                    .map(column -> names.column(source.getKey(), column))
                    .toList();
            Optional<TargetTable> table = find(name);
            table.ifPresentOrElse(found -> compare(found, columns), () -> warnOfOtherCase(name));
            if (table.isEmpty()
                    && hasRecord
                    && FilledTables.hasHeldRows(name, settings.bookmarkTable(), settings.destination(), target)) {
                failures.add(
                        "%s is missing, though it has held rows, so the stream will stop at its next change. Restore it, or backfill it as that message will say."
                                .formatted(Sql.shown(name)));
            }
            missing += table.isEmpty() ? 1 : 0;
            if (settings.spec().history()) {
                find(TargetNames.history(name));
            }
        }
        failures.forEach(failure -> report.fail(new Problem(Reason.SINK_FAILED, failure)));
        warnings.forEach(report::warn);
        if (failures.isEmpty()) {
            report.ok("%s has %d of the %d tables. The role may change those, and create the others."
                    .formatted(target, tables.size() - missing, tables.size()));
        }
    }

    /** @param merged the origin column of each merged table */
    void runMerged(Map<QualifiedName, Optional<String>> merged) {
        find(TargetNames.beside(settings.bookmarkTable(), OwnTable.SHARDS.suffix()));
        if (merged.containsValue(Optional.empty())) {
            find(TargetNames.beside(settings.bookmarkTable(), OwnTable.KEYS.suffix()));
        }
        failures.forEach(failure -> report.fail(new Problem(Reason.SINK_FAILED, failure)));
        merged.forEach((name, origin) -> origin.ifPresent(column -> TargetTable.read(name, target).stream()
                .flatMap(table -> table.indexes().stream())
                .filter(TargetTable.Index::unique)
                .forEach(index -> ShardCheck.checkKey(name, index.columns(), column, report))));
    }

    private static boolean isUsable(Optional<TargetTable> table) {
        return table.filter(found -> found.has(Trait.MAY_CHANGE_ROWS)).isPresent();
    }

    /** Notes a failure unless the role may change its rows or create it. */
    private Optional<TargetTable> find(QualifiedName name) {
        Optional<TargetTable> table = TargetTable.read(name, target);
        String schema = Sql.name(name.schema());
        if (table.isEmpty()) {
            Optional<String> inSchema = target.value(
                    "SELECT has_schema_privilege(oid, 'CREATE') AND has_schema_privilege(oid, 'USAGE') FROM pg_namespace WHERE nspname = ?::name",
                    name.schema());
            if (inSchema.filter("f"::equals).isPresent()) {
                failures.add("The role cannot create tables in %s. Run: GRANT USAGE, CREATE ON SCHEMA %s TO %s"
                        .formatted(name.schema(), schema, role));
            } else if (inSchema.isEmpty()
                    && !target.holds("SELECT has_database_privilege(current_database(), 'CREATE')")) {
                failures.add("The role cannot create the schema %s. Run: GRANT CREATE ON DATABASE %s TO %s"
                        .formatted(name.schema(), Sql.name(settings.target().database()), role));
            }
        } else if (table.get().has(Trait.NOT_A_TABLE)) {
            failures.add(Sql.shown(name) + " is not a table. Drop it, or name another with rename.");
        } else if (table.get().has(Trait.UNLOGGED)) {
            failures.add("%s is UNLOGGED, so a crash would empty it. Run: ALTER TABLE %s SET LOGGED"
                    .formatted(Sql.shown(name), Sql.name(name)));
        } else if (!table.get().has(Trait.MAY_CHANGE_ROWS)) {
            failures.add(
                    "The role cannot change the rows of %s. Run: GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %3$s"
                            .formatted(Sql.shown(name), schema, role, Sql.name(name)));
        }
        return table;
    }

    private void compare(TargetTable table, List<String> columns) {
        List<String> lacking =
                columns.stream().filter(name -> table.column(name).isEmpty()).toList();
        if (!lacking.isEmpty()) {
            failures.add("%s has no column %s. Add it, name another with rename, or leave it out in tables.columns."
                    .formatted(table, String.join(", ", lacking)));
        }
        List<TargetColumn> fed =
                columns.stream().flatMap(name -> table.column(name).stream()).toList();
        for (TargetColumn column : table.columns()) {
            if (!fed.contains(column) && column.needsValue()) {
                failures.add("%s of %s is NOT NULL, and the source has no such column. Give it a default."
                        .formatted(column.name(), table));
            }
        }
        if (!table.has(Trait.OWNED)) {
            String message = "The role does not own %s, so %s. Run: ALTER TABLE %s OWNER TO %s";
            if (settings.spec().softDeletes()
                    && table.column(TargetNames.DELETED_AT).isEmpty()) {
                failures.add(message.formatted(table, "it cannot add " + TargetNames.DELETED_AT, table.quoted(), role));
            } else {
                warnings.add(message.formatted(table, "the stream will stop at DDL on it", table.quoted(), role));
            }
        }
        if (table.has(Trait.FOREIGN_KEYS)) {
            warnings.add(
                    "%s takes part in a foreign key, which stops a snapshot or a cascade that comes to a child first. Drop the key, or have a superuser run: ALTER ROLE %s SET session_replication_role = replica"
                            .formatted(table, role));
        }
        if (table.has(Trait.TRIGGERS)) {
            warnings.add("%s has a trigger, which will fire. The log already holds what the source's triggers did."
                    .formatted(table));
        }
    }

    private void warnOfOtherCase(QualifiedName name) {
        var lower = new QualifiedName(
                name.schema().toLowerCase(Locale.ROOT), name.table().toLowerCase(Locale.ROOT));
        if (!lower.equals(name) && TargetTable.read(lower, target).isPresent()) {
            warnings.add("%s will be created beside %s. To use that one, name it with rename."
                    .formatted(Sql.name(name), Sql.shown(lower)));
        }
    }
}
