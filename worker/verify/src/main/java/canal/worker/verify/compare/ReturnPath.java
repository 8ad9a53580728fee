package canal.worker.verify.compare;

import static java.util.Objects.requireNonNullElse;

import canal.worker.binlog.BinlogPosition;
import canal.worker.checkpoint.BookmarkFormat;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.verify.copy.Target;
import canal.worker.verify.row.MysqlTable;
import canal.worker.verify.source.ServerLog;
import canal.worker.verify.source.Source;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stream that takes the target's own writes back to a source, under two-way sync. A row that differs may be one of
 * those, on its way.
 */
public final class ReturnPath implements AutoCloseable {
    private static final List<String> BOOKMARK_COLUMNS =
            List.of("id", "destination", "epoch", "bookmark", "ddl", "skipped");
    private static final Duration SHORT_HOLD = Duration.ofSeconds(1);

    /** From the best case to the worst. */
    enum State {
        /** No sink writes to the source. */
        NONE,
        /** The source has all that the target has written to the table. */
        DELIVERED,
        /** A sink writes to the source from a third server, so there may be a ring. Only time tells. */
        INDIRECT,
        /** There is such a stream, and the account may not read how far it has come. */
        UNREADABLE,
        STALLED
    }

    private final Target target;
    private final CompareSettings settings;
    private final Patience patience;
    private final Map<Source, List<TableName>> bookmarkTables = new HashMap<>();

    /** The sources whose log has shown a change that came from the target. */
    private final Set<Source> proven = new HashSet<>();

    private @Nullable ServerLog log;
    private boolean unreadable;
    private boolean hasHeld;
    private @Nullable QualifiedName watched;
    private @Nullable LastChange ownWrites;

    public ReturnPath(Target target, CompareSettings settings) {
        this.target = target;
        this.settings = settings;
        this.patience = new Patience();
    }

    void onReturned(Source source) {
        proven.add(source);
    }

    /** Waits until the source has what the target has written to the table by now, as far as that can be told. */
    State await(Source source, QualifiedName table) {
        if (!target.mayFeed(source.connection(), source.version())) {
            return State.NONE;
        }
        List<String> bookmarks = bookmarksIn(source);
        if (positions(bookmarks, target.identity()).findAny().isEmpty()) {
            boolean ofOthers =
                    positions(bookmarks, source.log().start().file().timeline().server())
                                    .count()
                            < bookmarks.size();
            return ofOthers ? State.INDIRECT : proven.contains(source) ? State.UNREADABLE : State.NONE;
        }
        ServerLog own = log().orElse(null);
        if (own == null) {
            return State.UNREADABLE;
        }
        Supplier<BinlogPosition> returned = () -> positions(bookmarksIn(source), target.identity())
                .map(own::locate)
                .max(BinlogPosition::compareOrder)
                .orElse(own.start());
        boolean delivered = ownWritesTo(table, own)
                .after(returned.get())
                .map(last -> patience.await(
                        () -> returned.get().compareOrder(last) >= 0,
                        () -> returned.get().order(),
                        settings.patience()))
                .orElse(true);
        return delivered ? State.DELIVERED : State.STALLED;
    }

    /** How long a difference must last where only time tells. Once one has, the result stands, and the rest may hurry. */
    Duration hold() {
        return hasHeld && !settings.repair() ? SHORT_HOLD : settings.patience();
    }

    void onHeld() {
        hasHeld = true;
    }

    /** Why a repair is not safe, as a clause: it could undo a write that the source has yet to get. */
    Optional<String> objectionToRepair(State state) {
        return switch (state) {
            case NONE -> Optional.empty();
            case DELIVERED, INDIRECT ->
                target.canMark()
                        ? Optional.empty()
                        : Optional.of("its writes could return to the source until this destination has run once");
            case UNREADABLE ->
                Optional.of(
                        "the target's own writes go back to the source, and it is not known whether they have arrived. Grant the sink's account REPLICATION SLAVE and REPLICATION CLIENT, and the source's SELECT on the bookmarks there");
            case STALLED -> Optional.of("the target has writes of its own that have not reached the source");
        };
    }

    @Override
    public void close() {
        if (log != null) {
            log.close();
        }
    }

    /** What a sink has written there came from elsewhere, and is on no way of its own to the source. */
    private LastChange ownWritesTo(QualifiedName table, ServerLog own) {
        if (ownWrites == null || !table.equals(watched)) {
            watched = table;
            ownWrites = new LastChange(
                    own,
                    name -> name.schema().equalsIgnoreCase(table.schema())
                            && name.table().equalsIgnoreCase(table.table()),
                    _ -> true);
        }
        return ownWrites;
    }

    private Optional<ServerLog> log() {
        try {
            log = log != null || unreadable
                    ? log
                    : target.binlog().map(ServerLog::new).orElse(null);
        } catch (Problem problem) {
            if (problem.reason() != Reason.GRANT_MISSING && problem.reason() != Reason.BINLOG_DISABLED) {
                throw problem;
            }
            unreadable = true;
        }
        return Optional.ofNullable(log);
    }

    /** Of each stream that writes to the source. One that has not committed yet has an empty text. */
    private List<String> bookmarksIn(Source source) {
        List<TableName> tables =
                bookmarkTables.computeIfAbsent(source, _ -> source.tablesWithColumns(BOOKMARK_COLUMNS));
        return tables.stream()
                .flatMap(table -> source
                        .connection()
                        .rows("SELECT bookmark FROM " + MysqlTable.quoted(table)
                                + " WHERE destination <> '' OR bookmark <> ''")
                        .stream())
                .map(row -> requireNonNullElse(row.getFirst(), ""))
                .toList();
    }

    private static Stream<BinlogPosition> positions(List<String> bookmarks, String server) {
        return bookmarks.stream()
                .filter(text -> !text.isEmpty())
                .map(text -> BookmarkFormat.read(text, "the source").groupCursor())
                .flatMap(group -> IntStream.range(0, group.sources().size())
                        .mapToObj(i -> group.cursor(i).position()))
                .filter(position -> position.file().timeline().server().equals(server));
    }
}
