package canal.worker.sink.mysql;

import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.RowEffects;
import canal.worker.schema.sql.SqlDialect;
import canal.worker.schema.sql.StatementEffects;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Refuses a trigger in the target that would do again what the source's log already holds. */
final class TargetTriggerCheck {
    private static final String REMEDY = "The log already holds what the source's triggers did. Drop it in the target.";

    private TargetTriggerCheck() {}

    /** What {@link #requireHarmless} runs first. */
    static String query(QualifiedName table) {
        return "SELECT TRIGGER_NAME, ACTION_STATEMENT FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = %s AND EVENT_OBJECT_TABLE = %s"
                .formatted(SqlLiterals.text(table.schema()), SqlLiterals.text(table.table()));
    }

    /** A trigger is harmless if it writes only to tables that the stream does not fill. Returns whether there is any. */
    static boolean requireHarmless(QualifiedName table, MysqlSettings settings, TargetConnection target) {
        List<List<@Nullable String>> triggers = target.rows(query(table));
        for (List<@Nullable String> trigger : triggers) {
            fault(TargetConnection.cell(trigger, 1), table.schema(), settings, target)
                    .ifPresent(fault -> {
                        throw new Problem(
                                Reason.CHANGE_NOT_APPLIED,
                                "%s has the trigger %s on %s, which %s. %s"
                                        .formatted(
                                                target.address(),
                                                TargetConnection.cell(trigger, 0),
                                                SqlText.shown(table),
                                                fault,
                                                REMEDY));
                    });
        }
        return !triggers.isEmpty();
    }

    /** For triggers that the account cannot see, and that were noticed because they wrote rows. */
    static Problem unseen(List<QualifiedName> tables, TargetConnection target) {
        return new Problem(
                Reason.CHANGE_NOT_APPLIED,
                "%s has a trigger on %s that writes rows, and hides it from this account. %s If it writes only to tables that are not captured, grant the account TRIGGER, so that it can tell."
                        .formatted(
                                target.address(),
                                (tables.size() > 1 ? "one of " : "") + SqlText.shown(tables),
                                REMEDY));
    }

    private static Optional<String> fault(String body, String schema, MysqlSettings settings, TargetConnection target) {
        if (body.isEmpty()) {
            return Optional.of("the account cannot read without the TRIGGER privilege");
        }
        var dialect = new SqlDialect(target.version(), 0);
        StatementEffects effects = RowEffects.ofTrigger(body, dialect, schema);
        if (!effects.complete()
                || effects.calls().stream().anyMatch(call -> call.stored() || isRoutine(call.routine(), target))) {
            return Optional.of("may write to any table");
        }
        return RowEffects.setByTrigger(body, dialect).stream()
                .sorted()
                .map(column -> "sets the column " + column)
                .findFirst()
                .or(() -> effects.writes().stream()
                        .map(StatementEffects.Write::table)
                        .filter(settings::feeds)
                        .map(written ->
                                "writes to %s, a name that spec.tables captures".formatted(SqlText.shown(written)))
                        .findFirst());
    }

    private static boolean isRoutine(QualifiedName name, TargetConnection target) {
        return !target.rows("SELECT 1 FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = %s AND ROUTINE_NAME = %s"
                        .formatted(SqlLiterals.text(name.schema()), SqlLiterals.text(name.table())))
                .isEmpty();
    }
}
