package canal.worker.sink.mysql;

import canal.worker.mysql.MultiStatementResult;
import canal.worker.mysql.MysqlConnection;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.source.ServerNames;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A destination's row in the target, claimed for one term and one main connection.
 *
 * <p>Only connections that hold a named lock may write. A new leader ends the holders, which rolls back whatever a
 * frozen one has left open, and then raises the epoch, which keeps that one from coming back.
 */
final class BookmarkRow {
    /** A stored format: what a release has written, every later one must read. */
    private static final String COLUMNS = """
            (id VARCHAR(64) NOT NULL PRIMARY KEY COMMENT 'drawn when the destination first started',
             destination VARCHAR(253) NOT NULL DEFAULT '',
             epoch BIGINT NOT NULL DEFAULT 0 COMMENT 'no earlier term may write',
             bookmark MEDIUMTEXT COMMENT 'all before it has been applied',
             ddl TEXT COMMENT 'the mark of the last commit, with any statement that is under way',
             skipped TEXT COMMENT 'places of statements to pass over')
            ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin""";

    private static final int LOCK_WAIT_SECONDS = 5;

    /** With the stream's id, it names the lock. */
    static final String LOCK_PREFIX = "canal-operator ";

    /** @param mark null if an earlier release wrote last, whose column holds only the record of DDL */
    private record Stored(
            long epoch,
            String bookmark,
            String ddl,
            String skipped,
            @Nullable Mark mark) {
        static Stored of(long epoch, String bookmark, String column, String skipped) {
            Mark mark = Mark.parse(column).orElse(null);
            return new Stored(epoch, bookmark, mark == null ? column : mark.ddl(), skipped, mark);
        }
    }

    private final MysqlSettings settings;
    private final SinkTerm term;
    private final TargetConnection target;
    private final String table;
    private final String whereOurs;
    private final Stored claimed;
    private final Marks marks;
    private final long thread;

    BookmarkRow(MysqlSettings settings, SinkTerm term, TargetConnection target) {
        this.settings = settings;
        this.term = term;
        this.target = target;
        this.table = DdlRewriter.quoted(settings.bookmarkTable());
        this.whereOurs = " WHERE id = " + SqlLiterals.text(term.streamId());
        target.createOwnTable(settings.bookmarkTable(), COLUMNS);
        takeLock(read(""));
        LaneLocks.evict(term.streamId(), target);
        thread = Long.parseLong(target.value("SELECT CONNECTION_ID()").orElseThrow());
        List<String> server =
                ServerNames.ofTarget((sql, action) -> target.rows(sql).forEach(action), target.version());
        // Locking a row that is not there locks a gap, and sinks that start together would deadlock in it.
        boolean stored = !target.rows("SELECT 1 FROM " + table + whereOurs).isEmpty();
        target.execute("BEGIN");
        claimed = read(stored ? " FOR UPDATE" : "");
        bookmark().filter(term::isOutdated).ifPresent(_ -> {
            throw behind("an older bookmark than it once had");
        });
        target.execute(
                "INSERT INTO %s (id, destination, epoch) VALUES (%s, %s, %d) ON DUPLICATE KEY UPDATE epoch = %4$d"
                        .formatted(
                                table,
                                SqlLiterals.text(term.streamId()),
                                SqlLiterals.text(settings.destination()),
                                term.epoch()));
        target.execute("COMMIT");
        marks = new Marks(settings, term.streamId(), claimed.mark(), server);
        nameSources();
        // From this mark, whoever reads the target's log learns that we write there.
        MarkLogging.require(settings, target, () -> {
            if (target.run(marking(claimed.ddl(), 0, null)).done().stream().noneMatch(done -> done.rows() == 1)) {
                throw notMoved("it does not take a mark");
            }
        });
        // A predecessor could still open one until its epoch was gone.
        LaneLocks.evict(term.streamId(), target);
    }

    Marks marks() {
        return marks;
    }

    /** For a further connection, on its own thread. */
    void requireOurs(TargetConnection lane) {
        if (lane.rows("SELECT 1 FROM " + table + whereOurs + " AND epoch = " + term.epoch())
                .isEmpty()) {
            throw notMoved("another term has claimed it");
        }
    }

    /** As it was when the row was claimed. */
    Optional<SinkBookmark> bookmark() {
        return Optional.of(claimed.bookmark())
                .filter(text -> !text.isEmpty())
                .map(text ->
                        SinkBookmark.parse(text, SqlText.shown(settings.bookmarkTable()) + " on " + target.address()));
    }

    /** What {@link #recordDdl} had left when the row was claimed, or empty. */
    String unfinishedDdl() {
        return claimed.ddl();
    }

    boolean isSkipped(String position) {
        return List.of(claimed.skipped().split(" ")).contains(position);
    }

    /** SQL that finds one row, unless another term has claimed it. */
    String moveTo(SinkBookmark bookmark) {
        return update("ddl = " + SqlLiterals.text(marks.next("", 0, null).text()) + ", bookmark = "
                + SqlLiterals.text(bookmark.text()));
    }

    /** As {@link #moveTo}. It announces the DDL that is about to run with the session's clock set. An empty text removes the record. */
    String recordDdl(String ddlRecord) {
        return marking(ddlRecord, ddlRecord.isEmpty() ? 0 : thread, null);
    }

    /** As {@link #moveTo}, for the middle of a transaction. */
    String offering(Offers offers) {
        return marking("", 0, offers);
    }

    /** Runs DDL that stands for no statement of the source's, so that it does not come back. No transaction may be open. */
    MultiStatementResult define(StatementBatch statements, String ddl) {
        statements.add("SET timestamp = UNIX_TIMESTAMP()");
        statements.add(marking("", thread, null), 1, this::notMoved);
        statements.send();
        MultiStatementResult outcome = target.run(ddl);
        target.execute("SET timestamp = DEFAULT");
        return outcome;
    }

    Problem notMoved(String why) {
        return new Problem(
                Reason.SINK_FAILED,
                "Cannot move the bookmark in %s on %s: %s. Check that it accepts writes, and that nothing else changes that table."
                        .formatted(SqlText.shown(settings.bookmarkTable()), target.address(), why));
    }

    /** SQL for the user to run. */
    String howToSkip(String position) {
        return howToSet("skipped = CONCAT_WS(' ', skipped, '" + position.replace("'", "''") + "')");
    }

    String howToSet(String assignment) {
        return "UPDATE %s SET %s WHERE id = '%s'".formatted(table, assignment, term.streamId());
    }

    private String marking(String ddlRecord, long announcing, @Nullable Offers offers) {
        return update("ddl = "
                + SqlLiterals.text(marks.next(ddlRecord, announcing, offers).text()));
    }

    /** A snapshot in the other direction must know of us even before our first change. */
    private void nameSources() {
        for (String source :
                marks.memory().sources().isEmpty() ? settings.sources().keySet() : Set.<String>of()) {
            try (MysqlConnection server = SourceSinks.connect(settings, source)) {
                List<String> names = ServerNames.ofSource(server, server.version());
                marks.remember(
                        memory -> memory.with(source, memory.source(source).servedBy(names)));
            } catch (Problem _) {
                // The reader reports that, and its first change brings the names.
            }
        }
    }

    private String update(String assignments) {
        return "UPDATE " + table + " SET " + assignments + whereOurs + " AND epoch = " + term.epoch();
    }

    /** Throws unless this term may write. */
    private Stored read(String locking) {
        Optional<Stored> stored =
                target.rows("SELECT epoch, bookmark, ddl, skipped FROM " + table + whereOurs + locking).stream()
                        .findFirst()
                        .map(row -> Stored.of(
                                Long.parseLong(TargetConnection.cell(row, 0)),
                                TargetConnection.cell(row, 1),
                                TargetConnection.cell(row, 2),
                                TargetConnection.cell(row, 3)));
        if (stored.isEmpty() && term.hasBookmarked()) {
            throw behind("no bookmark of this destination, though it once had");
        }
        Stored row = stored.orElse(Stored.of(0, "", "", ""));
        if (row.epoch() > term.epoch()) {
            throw new Problem(
                    Reason.LEADERSHIP_LOST,
                    "Term %d writes to %s, so term %d may not. If the destination's state was restored from a backup, run: %s"
                            .formatted(row.epoch(), target.address(), term.epoch(), howToSet("epoch = 0")));
        }
        return row;
    }

    private void takeLock(Stored seen) {
        String lock = SqlLiterals.text(LOCK_PREFIX + term.streamId());
        target.value("SELECT IS_USED_LOCK(" + lock + ")").map(Long::parseLong).ifPresent(holder -> {
            // DDL that is under way may have run for hours, and moves the bookmark by itself when it is done.
            if (seen.ddl().isEmpty() || !isRunning(holder)) {
                target.run("KILL " + holder);
            }
        });
        if (!target.value("SELECT GET_LOCK(%s, %d)".formatted(lock, LOCK_WAIT_SECONDS))
                .equals(Optional.of("1"))) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "An earlier connection of this destination to %s is still running DDL or rolling back. The stream goes on when it has ended. If it is idle under another account, kill it."
                            .formatted(target.address()));
        }
    }

    private boolean isRunning(long connection) {
        return !target.rows(
                        "SELECT 1 FROM information_schema.PROCESSLIST WHERE COMMAND = 'Query' AND ID = " + connection)
                .isEmpty();
    }

    private Problem behind(String finding) {
        return new Problem(
                Reason.TARGET_BEHIND,
                "%s has %s, so it was restored from a backup or is another server, and lacks changes. Copy the tables again and start afresh, or accept the gap with: REPLACE INTO %s (id) VALUES ('%s')"
                        .formatted(target.address(), finding, table, term.streamId()));
    }
}
