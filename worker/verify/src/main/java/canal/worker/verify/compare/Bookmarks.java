package canal.worker.verify.compare;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.SnapshotProgress;
import canal.worker.checkpoint.BookmarkFormat;
import canal.worker.schema.TableName;
import canal.worker.snapshot.SnapshotRequest;
import canal.worker.verify.copy.Target;
import canal.worker.verify.source.ServerLog;
import canal.worker.verify.source.Source;
import java.time.Duration;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How far the target has applied each source's log, and waiting for it to go further. */
public final class Bookmarks {
    /** For a worker that is starting, and has not connected to the target yet. */
    private static final Duration WAIT_FOR_WORKER = Duration.ofSeconds(3);

    /**
     * @param position all before it is applied. With no bookmark it is where the comparison began
     * @param exact whether nothing after it is applied
     * @param cursor null if the target has no bookmark in this log
     */
    record Applied(
            BinlogPosition position,
            boolean exact,
            @Nullable Cursor cursor) {

        boolean hasPassed(BinlogPosition other) {
            return position.compareOrder(other) >= 0;
        }
    }

    /** What is waited for. A wait in vain is not repeated for the same cause while the bookmark stands. */
    enum Cause {
        /** Changes that the sink must apply. */
        CHANGES,
        /** What the sink may have passed without moving its bookmark. */
        PERHAPS_NOTHING,
        SNAPSHOT
    }

    private final Target target;
    private final CompareSettings settings;
    private final Map<Cause, Patience> waits = new EnumMap<>(Cause.class);

    public Bookmarks(Target target, CompareSettings settings) {
        this.target = target;
        this.settings = settings;
    }

    /** Waits until the target has applied the DDL and the rows that the log has of these tables, or stands still. */
    public void awaitChanges(Source source, Predicate<TableName> tables) {
        new LastChange(source.log(), table -> tables.test(source.catalog().storedName(table)), target::isOriginOf)
                .after(source.quiet().skip(of(source).position()))
                .ifPresent(position -> await(source, position, Cause.PERHAPS_NOTHING));
    }

    /** Whether the target has a bookmark in that log. */
    public boolean follows(Source source) {
        return of(source).cursor() != null;
    }

    /** After a repair, which may have let a stopped stream go on. */
    public void forgetStalls() {
        waits.clear();
    }

    /**
     * Without the stream's id, the newest bookmarks under the destination's name are taken for those of its sinks, and
     * the oldest of these counts.
     */
    Applied of(Source source) {
        ServerLog log = source.log();
        List<Applied> newest = own().stream()
                .filter(stored -> !stored.text().isEmpty())
                .flatMap(stored ->
                        BookmarkFormat.read(stored.text(), "the target").groupCursor().cursor(source.name()).stream())
                .filter(cursor -> log.wrote(cursor.position()))
                .map(cursor -> new Applied(log.locate(cursor.position()), sinks() == 1, cursor))
                .sorted(Comparator.comparing(
                                (Applied applied) -> applied.position().order())
                        .reversed())
                .limit(sinks())
                .toList();
        return newest.isEmpty() ? new Applied(log.start(), false, null) : newest.getLast();
    }

    /** False if the bookmark has stood still for too long before that position. */
    boolean await(Source source, BinlogPosition position, Cause cause) {
        return await(
                () -> of(source).hasPassed(position),
                () -> of(source).position().order(),
                cause,
                settings.patience());
    }

    /** A stream that has not committed anything yet may be in its first transaction. */
    void awaitFirst(Source source) {
        Duration patience = own().isEmpty() && WAIT_FOR_WORKER.compareTo(settings.patience()) < 0
                ? WAIT_FOR_WORKER
                : settings.patience();
        await(() -> follows(source), () -> own().isEmpty(), Cause.PERHAPS_NOTHING, patience);
    }

    /** Waits for a snapshot that may still bring rows of the table, and throws if the first one does not get there. */
    void awaitSnapshot(Source source, TableName table) {
        Supplier<Optional<SnapshotProgress>> progress =
                () -> Optional.ofNullable(of(source).cursor()).map(Cursor::snapshot);
        if (!await(
                        () -> progress.get().filter(at -> isToCome(table, at)).isEmpty(),
                        progress::get,
                        Cause.SNAPSHOT,
                        settings.patience())
                && progress.get().filter(this::isInFirstCopy).isPresent()) {
            throw new NotCompared(
                    "The snapshot has not copied it yet, and has stood still for %d s. See the destination's status."
                            .formatted(settings.patience().toSeconds()));
        }
    }

    private boolean isToCome(TableName table, SnapshotProgress progress) {
        SnapshotProgress.Task task = progress.task();
        var name = new SnapshotProgress.Table(table.schema(), table.table());
        return !task.totals().request().isEmpty()
                && (name.compareTo(task.passed()) > 0
                        || name.equals(task.tableProgress().table())
                        || task.again().contains(name));
    }

    private boolean isInFirstCopy(SnapshotProgress progress) {
        return settings.copiesFirst() && progress.task().totals().request().equals(SnapshotRequest.INITIAL);
    }

    private boolean await(BooleanSupplier done, Supplier<Object> progress, Cause cause, Duration patience) {
        return waits.computeIfAbsent(cause, _ -> new Patience()).await(done, progress, patience);
    }

    private List<Target.StoredBookmark> own() {
        return target.bookmarks().stream()
                .filter(stored -> settings.stream().isEmpty()
                        ? stored.destination().equals(settings.destination())
                                || (stored.destination().isEmpty()
                                        && !stored.text().isEmpty())
                        : stored.stream().equals(settings.stream()))
                .toList();
    }

    private int sinks() {
        return settings.stream().isEmpty() ? settings.sinksOnTarget() : 1;
    }
}
