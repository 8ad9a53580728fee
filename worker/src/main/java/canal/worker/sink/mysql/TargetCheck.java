package canal.worker.sink.mysql;

import canal.worker.mysql.Literals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.Name;
import canal.worker.schema.sql.Rewriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds what would keep a target from taking the tables' rows. It writes nothing. */
public final class TargetCheck {
    private static final int MAX_PROBLEMS = 20;

    /** Access denied: to a schema, a table, a column. */
    private static final Pattern DENIED = Pattern.compile("^error (1044|1142|1143):");

    private TargetCheck() {}

    /** @param tables the source's, with their delivered columns */
    public static List<Problem> problems(MysqlSettings settings, Map<TableName, List<String>> tables) {
        var problems = new ArrayList<Problem>();
        try (var target = new Target(settings.target())) {
            if (target.value("SELECT @@read_only").equals(Optional.of("1"))) {
                problems.add(new Problem(
                        Reason.SINK_FAILED,
                        target.address() + " has read_only set. Turn that off, or name the primary."));
            }
            checkBookmarks(settings, target, problems);
            tables.forEach((source, columns) -> {
                try {
                    if (problems.size() < MAX_PROBLEMS) {
                        checkTable(
                                settings.renames().apply(new Name(source.schema(), source.table())), columns, target);
                    }
                } catch (Problem problem) {
                    problems.add(problem);
                }
            });
        } catch (Problem problem) {
            problems.add(problem);
        }
        return problems;
    }

    /** A server checks the rights for a statement when it prepares it. */
    private static void checkBookmarks(MysqlSettings settings, Target target, List<Problem> problems) {
        String table = Rewriter.quoted(settings.bookmarkTable());
        String schema = Rewriter.quoted(settings.bookmarkTable().schema());
        boolean exists = !target.rows(
                        "SELECT 1 FROM information_schema.TABLES WHERE " + Sqls.isTable(settings.bookmarkTable()))
                .isEmpty();
        String statement = exists
                ? "INSERT INTO " + table + " (id) VALUES ('') ON DUPLICATE KEY UPDATE epoch = epoch"
                : "CREATE TABLE " + table + " (id INT)";
        if (isDenied(statement, target)) {
            problems.add(new Problem(
                    Reason.GRANT_MISSING,
                    "The account may not keep its bookmark on %s. Grant it CREATE, SELECT, INSERT, UPDATE ON %s.*."
                            .formatted(target.address(), schema)));
        }
    }

    private static void checkTable(Name table, List<String> columns, Target target) {
        TargetTable.requireTransactional(table, target);
        String quoted = Rewriter.quoted(table);
        var present = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (List<@Nullable String> column : target.rows("SHOW COLUMNS FROM " + quoted)) {
            present.add(Target.cell(column, 0));
        }
        List<String> missing =
                columns.stream().filter(name -> !present.contains(name)).toList();
        if (!missing.isEmpty()) {
            throw new Problem(
                    Reason.CHANGE_NOT_APPLIED,
                    "%s on %s lacks %s. Add that, or leave it out with tables.columns."
                            .formatted(Sqls.shown(table), target.address(), String.join(", ", missing)));
        }
        String column = Rewriter.quoted(present.first());
        if (isDenied("INSERT INTO %s () VALUES ()".formatted(quoted), target)
                || isDenied("UPDATE %s SET %s = DEFAULT WHERE %2$s IS NULL".formatted(quoted, column), target)
                || isDenied("DELETE FROM " + quoted, target)) {
            throw new Problem(
                    Reason.GRANT_MISSING,
                    "The account may not change %s on %s. Grant it SELECT, INSERT, UPDATE, DELETE there."
                            .formatted(Sqls.shown(table), target.address()));
        }
    }

    private static boolean isDenied(String statement, Target target) {
        target.execute("SET @trial = " + Literals.text(statement));
        return target.run("PREPARE trial FROM @trial")
                .refusal()
                .filter(DENIED.asPredicate())
                .isPresent();
    }
}
