package canal.worker.sink.postgresql.server;

import static canal.worker.sink.postgresql.server.TargetConnection.cell;
import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.DueCopies;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.mapping.Sql;
import com.google.common.hash.Hashing;
import java.util.List;
import java.util.Optional;

/**
 * A stream's row in the target, claimed for one term by one connection, which others may join.
 *
 * <p>Only sessions that hold an advisory lock may write. A new leader ends the holders, which rolls back whatever a frozen
 * one has left open, and raises the epoch, which keeps that one from coming back. A commit also names the bookmark that
 * it follows, so none can repeat or overtake another.
 */
public final class BookmarkRow {
    /** A stored format: what a release has written, every later one must read. */
    private static final String COLUMNS = """
            (id text PRIMARY KEY, destination text NOT NULL DEFAULT '', epoch bigint NOT NULL DEFAULT 0,
             bookmark text, skipped text, copying text)""";

    private static final String DIVISION_BY_ZERO = "22012";

    private record Stored(long epoch, String bookmark, String skipped, String copying) {}

    private final QualifiedName name;
    private final String table;
    private final SinkTerm term;
    private final TargetConnection target;
    private final Stored claimed;
    private final DueCopies copies;

    /** The lock of the claiming session. Those that join it share the next one. */
    private final long lock;

    /** As of the last commit, on whichever connection. */
    private volatile String stored;

    public BookmarkRow(QualifiedName name, String destination, SinkTerm term, TargetConnection target) {
        this.name = name;
        this.table = Sql.name(name);
        this.term = term;
        this.target = target;
        TargetTables.createIfMissing(name, COLUMNS, target);
        // A deposed leader must find that out before it ends anybody's session.
        read("", target);
        lock = Hashing.sha256()
                .hashString("canal-operator " + term.streamId(), UTF_8)
                .asLong();
        endHolders(lock);
        endHolders(lock + 1);
        target.rows("SELECT pg_advisory_lock(?)", lock);
        target.begin();
        claimed = read(" FOR UPDATE", target);
        stored = claimed.bookmark();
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
        // One of the deposed leader's may have joined meanwhile. Any later one sees the new epoch.
        endHolders(lock + 1);
        target.send();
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

    /** Lets a further connection write, and a later leader end it. Any thread may call it. */
    void join(TargetConnection further) {
        further.rows("SELECT pg_advisory_lock_shared(?)", lock + 1);
        read("", further);
    }

    /** Moves the bookmark and commits. Any thread may call it, once the commit before has returned. */
    public void commit(SinkBookmark reached, TargetConnection connection) {
        String text = reached.text();
        connection.send();
        try {
            // The commit is already on its way, so only an error can stop it.
            connection.commitAfter(
                    "WITH moved AS (UPDATE " + table
                            + " SET bookmark = ? WHERE id = ? AND epoch = ? AND coalesce(bookmark, '') = ? RETURNING id)"
                            + " SELECT 1 / count(*) FROM moved",
                    text,
                    term.streamId(),
                    term.epoch(),
                    stored);
        } catch (Refusal refusal) {
            throw refusal.why().contains(DIVISION_BY_ZERO) ? notOurs() : refusal;
        }
        stored = text;
    }

    private void set(String column, String value) {
        String update = "UPDATE " + table + " SET " + column + " = ? WHERE id = ? AND epoch = ?";
        if (target.execute(update, value, term.streamId(), term.epoch()) != 1) {
            throw notOurs();
        }
    }

    private Problem notOurs() {
        return new Problem(
                Reason.SINK_FAILED,
                "Cannot move the bookmark in %s on %s, because another term has claimed it, or it has changed or gone. Check that nothing else changes that table."
                        .formatted(Sql.shown(name), target));
    }

    /** SQL for the user to run. */
    public String howToSkip(String position) {
        return howToSet("skipped = concat_ws(' ', skipped, " + Sql.literal(position) + ")");
    }

    private String howToSet(String assignment) {
        return "UPDATE %s SET %s WHERE id = %s".formatted(table, assignment, Sql.literal(term.streamId()));
    }

    /** Throws unless this term may write. */
    private Stored read(String locking, TargetConnection connection) {
        Optional<Stored> found = connection
                .rows(
                        "SELECT epoch, bookmark, skipped, copying FROM " + table + " WHERE id = ?" + locking,
                        term.streamId())
                .stream()
                .findFirst()
                .map(row -> new Stored(Long.parseLong(cell(row, 0)), cell(row, 1), cell(row, 2), cell(row, 3)));
        if (found.isEmpty() && term.hasBookmarked()) {
            throw behind("no bookmark of this destination, though it once had");
        }
        Stored row = found.orElse(new Stored(0, "", "", ""));
        if (row.epoch() > term.epoch()) {
            throw new Problem(
                    Reason.LEADERSHIP_LOST,
                    "Term %d writes to %s, so term %d may not. If the destination's state was restored from a backup, run: %s"
                            .formatted(row.epoch(), target, term.epoch(), howToSet("epoch = 0")));
        }
        return row;
    }

    private void endHolders(long key) {
        target.queue("""
                SELECT pg_terminate_backend(pid) FROM pg_locks
                WHERE locktype = 'advisory' AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = ?
                  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())""", TargetConnection.ANY, key);
    }

    private Problem behind(String finding) {
        return new Problem(
                Reason.TARGET_BEHIND,
                "%s has %s, so it was restored from a backup or is another server, and lacks changes. Copy the tables again and start afresh, or accept the gap with: INSERT INTO %s (id) VALUES (%s) ON CONFLICT (id) DO UPDATE SET bookmark = NULL"
                        .formatted(target, finding, table, Sql.literal(term.streamId())));
    }
}
