package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.mysql.MultiStatementResult;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.mysql.ApplyInstruction.Ddl;
import java.util.List;
import java.util.UUID;

/**
 * Runs DDL exactly once, though it cannot commit together with the bookmark.
 *
 * <p>One request records a digest of the current definitions in the bookmark row, runs the statement, and moves the bookmark,
 * so the target finishes all three without us. A digest that is found later means that the request was cut short. The statement has then run if the definitions have changed.
 */
final class DdlRunner {
    /** The index of the DDL among the statements of the request. */
    private static final int DDL_INDEX = 2;

    private static final String NO_ZONE =
            "it converts times in the zone of the source's host, which has summer time and is unknown to the target until mysql_tzinfo_to_sql has filled its time zone tables";

    private final TargetConnection target;
    private final BookmarkRow row;
    private final TimeZoneResolver zones;

    DdlRunner(TargetConnection target, BookmarkRow row) {
        this.target = target;
        this.row = row;
        this.zones = new TimeZoneResolver(target);
    }

    /** No transaction may be open. Afterwards the bookmark is committed, and the session has its settings for rows. */
    void run(Ddl ddl, SinkBookmark after) {
        String ddlRecord = ddl.position() + " " + digest(ddl.subjects());
        if (row.isSkipped(ddl.position()) || hasRun(ddl, ddlRecord)) {
            target.execute(row.moveTo(after));
        } else {
            execute(ddl, ddlRecord, after);
        }
        target.execute(SqlText.ROW_SETTINGS);
    }

    /** Whether the user has skipped it, or an earlier connection has begun it. */
    boolean isSettled(Ddl ddl) {
        return row.isSkipped(ddl.position()) || row.unfinishedDdl().startsWith(ddl.position() + " ");
    }

    private void execute(Ddl ddl, String ddlRecord, SinkBookmark after) {
        String zone = zones.choose(ddl).orElseThrow(() -> failure(ddl, 0, NO_ZONE));
        String reset = ddl.session().prepare(target, ddl.sql());
        String settings = ddl.session().settings(target.version(), zone);
        MultiStatementResult outcome =
                target.run(String.join(";", settings, row.recordDdl(ddlRecord), ddl.sql(), row.moveTo(after)));
        if (!ddl.ifDenied().isEmpty()
                && outcome.refusal().filter(ServerErrorRedactor::isDenial).isPresent()) {
            // It logs rows, which must share a transaction with their mark.
            outcome = target.run(String.join(";", settings, "BEGIN", ddl.ifDenied(), row.moveTo(after)));
            boolean moved =
                    outcome.refusal().isEmpty() && outcome.done().getLast().rows() == 1;
            target.execute(moved ? "COMMIT" : "ROLLBACK");
        }
        if (outcome.refusal().isPresent()) {
            Problem failure =
                    failure(ddl, outcome.done().size(), outcome.refusal().get());
            target.execute(reset);
            target.execute(SqlText.ROW_SETTINGS);
            throw failure;
        }
        target.execute(reset);
    }

    private boolean hasRun(Ddl ddl, String ddlRecord) {
        if (!row.unfinishedDdl().startsWith(ddl.position() + " ")) {
            return false;
        }
        boolean unchanged = row.unfinishedDdl().equals(ddlRecord);
        if (unchanged && ddl.swaps()) {
            throw new Problem(
                    Reason.CHANGE_NOT_APPLIED,
                    "The DDL at %s, which swaps the rows of %s, was cut short on %s, and its outcome cannot be told. If it has taken effect, run: %s. If not, run: %s"
                            .formatted(
                                    ddl.position(),
                                    SqlText.shown(ddl.subjects()),
                                    target.address(),
                                    row.howToSkip(ddl.position()),
                                    row.howToSet("ddl = JSON_REMOVE(ddl, '$.ddl')")));
        }
        return !unchanged;
    }

    private Problem failure(Ddl ddl, int refusedIndex, String why) {
        if (refusedIndex > DDL_INDEX) {
            return row.notMoved(why);
        }
        // Otherwise a repair of the tables would pass for the statement's own effect.
        target.execute(row.recordDdl(""));
        return new Problem(
                Reason.CHANGE_NOT_APPLIED,
                "The DDL at %s on %s cannot be applied to %s: %s. Put that right in the target, or make the change by hand and then run: %s"
                        .formatted(
                                ddl.position(),
                                SqlText.shown(ddl.subjects()),
                                target.address(),
                                why,
                                row.howToSkip(ddl.position())));
    }

    UUID digest(List<QualifiedName> subjects) {
        return UUID.nameUUIDFromBytes(
                subjects.stream().map(this::definition).toList().toString().getBytes(UTF_8));
    }

    /** Without the next id, which a restart of the server can change. */
    private String definition(QualifiedName name) {
        boolean database = name.table().isEmpty();
        String listed = database
                ? "SCHEMATA WHERE SCHEMA_NAME = " + SqlLiterals.text(name.schema())
                : "TABLES WHERE " + SqlText.isTable(name);
        if (target.rows("SELECT 1 FROM information_schema." + listed).isEmpty()) {
            return "";
        }
        String show = "SHOW CREATE " + (database ? "DATABASE " : "TABLE ") + DdlRewriter.quoted(name);
        return TargetConnection.cell(target.rows(show).getFirst(), 1).replaceAll(" AUTO_INCREMENT=\\d+", "");
    }
}
