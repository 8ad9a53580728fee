package canal.worker.sink.mysql;

import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Finds what would keep a target from taking the tables' rows. It writes nothing. */
public final class TargetCheck {
    private static final int MAX_PROBLEMS = 20;

    private static final List<String> DDL_PRIVILEGES = List.of("CREATE", "ALTER", "DROP", "INDEX", "REFERENCES");

    private static final List<String> NEW_TABLE_PRIVILEGES = List.of("CREATE", "SELECT", "INSERT", "UPDATE", "DELETE");

    /**
     * @param warnings what may be wrong, though the account cannot tell
     * @param missing how many tables the sink will create
     */
    public record Findings(List<Problem> problems, List<String> warnings, int missing) {}

    private TargetCheck() {}

    /** @param tables the source's, with their delivered columns */
    public static Findings of(MysqlSettings settings, Map<TableName, List<String>> tables) {
        var problems = new ArrayList<Problem>();
        var warnings = new ArrayList<String>();
        var missing = new ArrayList<QualifiedName>();
        try (var target = new TargetConnection(settings.target())) {
            if (target.value("SELECT @@read_only").equals(Optional.of("1"))) {
                problems.add(new Problem(
                        Reason.SINK_FAILED,
                        target.address() + " has read_only set. Turn that off, or name the primary."));
            }
            checkBookmarks(settings, target, problems);
            var names = new ArrayList<QualifiedName>();
            tables.forEach((source, columns) -> {
                QualifiedName table = settings.renames().apply(new QualifiedName(source.schema(), source.table()));
                names.add(table);
                try {
                    if (!target.has(table)) {
                        missing.add(table);
                    } else if (problems.size() < MAX_PROBLEMS) {
                        checkTable(table, columns, target);
                        TargetTriggerCheck.requireHarmless(table, settings, target);
                    }
                } catch (Problem problem) {
                    problems.add(problem);
                }
            });
            var grants = new TargetGrants(target);
            if (!missing.isEmpty()) {
                checkCreation(settings, missing, grants, target, problems, warnings);
            }
            if (settings.deadLetters() != null) {
                checkLetters(settings.deadLetters().table(), grants, target, problems);
            }
            if (settings.tableDdl() || settings.databaseDdl()) {
                lacking(grants, DDL_PRIVILEGES, names)
                        .forEach(grant -> problems.add(new Problem(
                                Reason.GRANT_MISSING,
                                "With ddl: Apply, the account needs more on %s. Grant it %s."
                                        .formatted(target.address(), grant))));
            }
            lacking(grants, List.of("TRIGGER"), names)
                    .forEach(grant -> warnings.add(
                            "The account cannot see whether %s has triggers that would repeat the source's. Grant it %s."
                                    .formatted(target.address(), grant)));
        } catch (Problem problem) {
            problems.add(problem);
        }
        return new Findings(problems, warnings, missing.size());
    }

    private static void checkCreation(
            MysqlSettings settings,
            List<QualifiedName> missing,
            TargetGrants grants,
            TargetConnection target,
            List<Problem> problems,
            List<String> warnings) {
        boolean hasRecord = target.has(settings.filledTable());
        var needed = new ArrayList<>(lacking(grants, NEW_TABLE_PRIVILEGES, missing));
        needed.addAll(lacking(
                grants,
                hasRecord ? List.of("SELECT", "INSERT", "UPDATE") : List.of("CREATE", "SELECT", "INSERT", "UPDATE"),
                List.of(settings.filledTable())));
        if (!needed.isEmpty()) {
            problems.add(new Problem(
                    Reason.GRANT_MISSING,
                    "%s has no table %s, or hides it from this account, which may not create it. Grant it %s, create the table, or leave it out of spec.tables."
                            .formatted(target.address(), some(missing), String.join(" and ", needed))));
        } else if (hasRecord && target.has(settings.bookmarkTable())) {
            List<QualifiedName> vanished = new ArrayList<>(missing);
            vanished.retainAll(FilledTables.ofDestination(settings, target));
            if (!vanished.isEmpty()) {
                warnings.add(
                        "%s has held rows on %s, and is gone. Unless the destination starts afresh, the stream will stop there until it is restored."
                                .formatted(some(vanished), target.address()));
            }
        }
    }

    private static void checkLetters(
            QualifiedName table, TargetGrants grants, TargetConnection target, List<Problem> problems) {
        List<String> privileges = target.has(table)
                ? List.of("SELECT", "INSERT", "DELETE")
                : List.of("CREATE", "SELECT", "INSERT", "DELETE");
        lacking(grants, privileges, List.of(table))
                .forEach(grant -> problems.add(new Problem(
                        Reason.GRANT_MISSING,
                        "The account may not keep dead letters on %s. Grant it %s."
                                .formatted(target.address(), grant))));
    }

    static String some(List<QualifiedName> tables) {
        return SqlText.shown(tables.getFirst()) + (tables.size() == 1 ? "" : " (and " + (tables.size() - 1) + " more)");
    }

    /** For each schema, what GRANT must be given so that all of these tables have these privileges. */
    private static List<String> lacking(TargetGrants grants, List<String> privileges, List<QualifiedName> tables) {
        var bySchema = new TreeMap<String, Set<String>>();
        for (String privilege : privileges) {
            tables.stream()
                    .filter(table -> !grants.allow(privilege, table))
                    .forEach(table -> bySchema.computeIfAbsent(table.schema(), _ -> new LinkedHashSet<>())
                            .add(privilege));
        }
        return bySchema.entrySet().stream()
                .limit(MAX_PROBLEMS)
                .map(schema ->
                        String.join(", ", schema.getValue()) + " ON " + DdlRewriter.quoted(schema.getKey()) + ".*")
                .toList();
    }

    /** A server checks the rights for a statement when it prepares it. */
    private static void checkBookmarks(MysqlSettings settings, TargetConnection target, List<Problem> problems) {
        String table = DdlRewriter.quoted(settings.bookmarkTable());
        String schema = DdlRewriter.quoted(settings.bookmarkTable().schema());
        String statement = target.has(settings.bookmarkTable())
                ? "INSERT INTO " + table + " (id) VALUES ('') ON DUPLICATE KEY UPDATE epoch = epoch"
                : "CREATE TABLE " + table + " (id INT)";
        if (isDenied(statement, target)) {
            problems.add(new Problem(
                    Reason.GRANT_MISSING,
                    "The account may not keep its bookmark on %s. Grant it CREATE, SELECT, INSERT, UPDATE ON %s.*."
                            .formatted(target.address(), schema)));
        }
    }

    private static void checkTable(QualifiedName table, List<String> columns, TargetConnection target) {
        TargetTables.requireTransactional(table, target);
        String quoted = DdlRewriter.quoted(table);
        SortedMap<String, TargetColumn> present = TargetColumn.readAll(table, target);
        List<String> missing =
                columns.stream().filter(name -> !present.containsKey(name)).toList();
        if (!missing.isEmpty()) {
            throw new Problem(
                    Reason.CHANGE_NOT_APPLIED,
                    "%s on %s lacks %s. Add that, or leave it out with tables.columns."
                            .formatted(SqlText.shown(table), target.address(), String.join(", ", missing)));
        }
        String column = DdlRewriter.quoted(present.firstKey());
        if (isDenied("INSERT INTO %s () VALUES ()".formatted(quoted), target)
                || isDenied("UPDATE %s SET %s = DEFAULT WHERE %2$s IS NULL".formatted(quoted, column), target)
                || isDenied("DELETE FROM " + quoted, target)) {
            throw new Problem(
                    Reason.GRANT_MISSING,
                    "The account may not change %s on %s. Grant it SELECT, INSERT, UPDATE, DELETE there."
                            .formatted(SqlText.shown(table), target.address()));
        }
    }

    private static boolean isDenied(String statement, TargetConnection target) {
        target.execute("SET @trial = " + SqlLiterals.text(statement));
        return target.run("PREPARE trial FROM @trial")
                .refusal()
                .filter(ServerErrorRedactor::isDenial)
                .isPresent();
    }
}
