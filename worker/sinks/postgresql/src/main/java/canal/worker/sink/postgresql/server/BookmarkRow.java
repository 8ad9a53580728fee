package canal.worker.sink.postgresql.server;

import static canal.worker.sink.postgresql.server.TargetConnection.cell;
import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.postgresql.mapping.Sql;
import com.google.common.hash.Hashing;
import java.util.List;
import java.util.Optional;

/**
 * A stream's row in the target, claimed for one term and one connection.
 *
 * <p>Only the session that holds an advisory lock may write. A new leader ends the holder, which rolls back whatever a
 * frozen one has left open, and then raises the epoch, which keeps that one from coming back.
 */
public final class BookmarkRow {
    /** A stored format: what a release has written, every later one must read. */
    private static final String COLUMNS = """
            (id text PRIMARY KEY, destination text NOT NULL DEFAULT '', epoch bigint NOT NULL DEFAULT 0,
             bookmark text, skipped text, copying text)""";

    private record Stored(long epoch, String bookmark, String skipped, String copying) {}

    private final QualifiedName name;
    private final String table;
    private final SinkTerm term;
    private final TargetConnection target;
    private final Stored claimed;
    private final DueCopies copies;

    public BookmarkRow(QualifiedName name, String destination, SinkTerm term, TargetConnection target) {
        this.name = name;
        this.table = Sql.name(name);
        this.term = term;
        this.target = target;
        TargetTables.createIfMissing(name, COLUMNS, target);
        // A deposed leader must find that out before it ends anybody's session.
        read("");
        takeLock();
        target.begin();
        claimed = read(" FOR UPDATE");
        if (bookmark().filter(term::isOutdated).isPresent()) {
            throw behind("an older bookmark than it once had");
        }
        target.execute(
                "INSERT INTO " + table
                        + " (id, destination, epoch) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET epoch = excluded.epoch",
                term.streamId(),
                destination,
                term.epoch());
        target.commit();
        copies = new DueCopies(claimed.copying(), term, text -> set("copying", text));
    }

    public DueCopies copies() {
        return copies;
    }

    /** As it was when the row was claimed. */
    public Optional<SinkBookmark> bookmark() {
        return Optional.of(claimed.bookmark())
                .filter(text -> !text.isEmpty())
                .map(text -> SinkBookmark.parse(text, Sql.shown(name) + " on " + target));
    }

    public boolean isSkipped(String position) {
        return List.of(claimed.skipped().split(" ")).contains(position);
    }

    /** Within the transaction that is about to commit. */
    public void moveTo(SinkBookmark bookmark) {
        set("bookmark", bookmark.text());
    }

    private void set(String column, String value) {
        String update = "UPDATE " + table + " SET " + column + " = ? WHERE id = ? AND epoch = ?";
        if (target.execute(update, value, term.streamId(), term.epoch()) != 1) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "Cannot move the bookmark in %s on %s, because another term has claimed it or it is gone. Check that nothing else changes that table."
                            .formatted(Sql.shown(name), target));
        }
    }

    /** SQL for the user to run. */
    public String howToSkip(String position) {
        return howToSet("skipped = concat_ws(' ', skipped, " + Sql.literal(position) + ")");
    }

    private String howToSet(String assignment) {
        return "UPDATE %s SET %s WHERE id = %s".formatted(table, assignment, Sql.literal(term.streamId()));
    }

    /** Throws unless this term may write. */
    private Stored read(String locking) {
        Optional<Stored> stored = target
                .rows(
                        "SELECT epoch, bookmark, skipped, copying FROM " + table + " WHERE id = ?" + locking,
                        term.streamId())
                .stream()
                .findFirst()
                .map(row -> new Stored(Long.parseLong(cell(row, 0)), cell(row, 1), cell(row, 2), cell(row, 3)));
        if (stored.isEmpty() && term.hasBookmarked()) {
            throw behind("no bookmark of this destination, though it once had");
        }
        Stored row = stored.orElse(new Stored(0, "", "", ""));
        if (row.epoch() > term.epoch()) {
            throw new Problem(
                    Reason.LEADERSHIP_LOST,
                    "Term %d writes to %s, so term %d may not. If the destination's state was restored from a backup, run: %s"
                            .formatted(row.epoch(), target, term.epoch(), howToSet("epoch = 0")));
        }
        return row;
    }

    private void takeLock() {
        long lock = Hashing.sha256()
                .hashString("canal-operator " + term.streamId(), UTF_8)
                .asLong();
        target.rows("""
                SELECT pg_terminate_backend(pid) FROM pg_locks
                WHERE locktype = 'advisory' AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = ?
                  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())""", lock);
        target.rows("SELECT pg_advisory_lock(?)", lock);
    }

    private Problem behind(String finding) {
        return new Problem(
                Reason.TARGET_BEHIND,
                "%s has %s, so it was restored from a backup or is another server, and lacks changes. Copy the tables again and start afresh, or accept the gap with: INSERT INTO %s (id) VALUES (%s) ON CONFLICT (id) DO UPDATE SET bookmark = NULL"
                        .formatted(target, finding, table, Sql.literal(term.streamId())));
    }
}
