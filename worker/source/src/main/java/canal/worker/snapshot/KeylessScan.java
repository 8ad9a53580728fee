package canal.worker.snapshot;

import canal.worker.binlog.PositionOrder;
import canal.worker.bytes.ArrayPool;
import canal.worker.mysql.SqlLiterals;
import canal.worker.row.TableLayout;
import canal.worker.row.TableRules;
import canal.worker.schema.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * Reads a table that has no key with one SELECT, in one consistent view. Opening a view is cheap, so it opens one after
 * another until the reader can tell exactly which binlog changes a view includes.
 *
 * <p>The previous view stays open meanwhile. It blocks DDL on the table, and rows can be counted in it for a {@link
 * KeylessRowRecount}.
 */
final class KeylessScan implements FetchAssignment {
    /**
     * The lock timeout is short because one session's metadata lock can block an ALTER, which in turn blocks the other
     * session, and no server detects that as a deadlock. The other timeouts are long because a session may wait for the
     * other's scan or for a slow consumer.
     */
    private static final String SETTINGS = "SET lock_wait_timeout = 1, net_write_timeout = 3600, wait_timeout = 28800";

    private static final String ENGINE = """
            SELECT TRANSACTIONS FROM information_schema.TABLES t JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE
            WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s""";

    /** A recount costs a second scan of the table, so this many views are tried without one. */
    private static final int VIEWS_BEFORE_RECOUNT = 8;

    private static final int VIEWS_BETWEEN_LONG_PAUSES = 25;

    /**
     * An XA transaction stays uncertain for a second, and a recount needs two views that are not uncertain about the
     * same rows.
     */
    private static final Duration LONG_PAUSE = Duration.ofMillis(1200);

    private final TableName name;
    private final TableRules rules;
    private final SnapshotSettings settings;

    KeylessScan(TableName name, TableRules rules, SnapshotSettings settings) {
        this.name = name;
        this.rules = rules;
        this.settings = settings;
    }

    void run(Supplier<SnapshotSession> sessions, ChunkFetcher.ScanControl control) {
        try (SnapshotSession first = sessions.get()) {
            first.connection().execute(SETTINGS);
            first.begin();
            first.hold(name);
            SourceTable table = SourceTable.read(first, name, rules);
            if (isTransactional(first)) {
                try (SnapshotSession second = sessions.get()) {
                    second.connection().execute(SETTINGS);
                    readInView(table, first, second, control);
                }
            } else {
                readUnderLock(table, first, sessions, control);
            }
        }
    }

    private void readInView(
            SourceTable table, SnapshotSession first, SnapshotSession second, ChunkFetcher.ScanControl control) {
        for (int attempt = 0; ; attempt++) {
            SnapshotSession older = attempt % 2 == 0 ? first : second;
            SnapshotSession newer = attempt % 2 == 0 ? second : first;
            control.beginOpeningView();
            LowWatermark lowWatermark = newer.begin();
            PositionOrder end = newer.endOf(lowWatermark);
            newer.hold(name);
            var view = new FetchFindings.View(table.layout(), attempt >= VIEWS_BEFORE_RECOUNT, new AtomicReference<>());
            FetchResult.Fetched fetched = newer.fetched(view, lowWatermark, end);
            control.submit(fetched);
            DuplicateRowCounts counts = view.acceptedCounts().get();
            if (counts != null && !counts.isEmpty()) {
                new KeylessRows(older, table, settings, control).scan(() -> {}, counts::countInPreviousView);
            }
            older.end();
            if (counts != null) {
                var chunks = new Chunks(table.layout(), fetched, control, newer.pagePool());
                new KeylessRows(newer, table, settings, control)
                        .scan(() -> {}, counts.isEmpty() ? chunks::addAsRead : part -> chunks.add(counts.admit(part)));
                newer.end();
                counts.forEachUnseen(chunks::add);
                chunks.submit(true);
                return;
            }
            control.pause(pauseAfter(attempt));
        }
    }

    /** An engine with no transactions has no view. Its SELECT keeps writers out, from before its first row. */
    private void readUnderLock(
            SourceTable table,
            SnapshotSession guard,
            Supplier<SnapshotSession> sessions,
            ChunkFetcher.ScanControl control) {
        for (int attempt = 0; ; attempt++) {
            try (SnapshotSession session = sessions.get()) {
                session.connection().execute(SETTINGS);
                var rows = new KeylessRows(session, table, settings, control);
                var view = new FetchFindings.View(table.layout(), false, new AtomicReference<>());
                LowWatermark lowWatermark = session.begin();
                var chunks = new Chunks(
                        table.layout(),
                        session.fetched(view, lowWatermark, lowWatermark.logged()),
                        control,
                        session.pagePool());
                rows.scan(
                        () -> {
                            control.submit(session.fetched(view, lowWatermark, guard.logEnd()));
                            if (view.acceptedCounts().get() == null) {
                                throw new FetchJob.TooMuchException();
                            }
                        },
                        chunks::addAsRead);
                chunks.submit(true);
                return;
            } catch (FetchJob.TooMuchException _) {
                control.pause(pauseAfter(attempt));
            }
        }
    }

    private boolean isTransactional(SnapshotSession session) {
        return session
                .connection()
                .rows(ENGINE.formatted(SqlLiterals.text(name.schema()), SqlLiterals.text(name.table())))
                .stream()
                .anyMatch(row -> SnapshotSession.cell(row, 0).equals("YES"));
    }

    private static Duration pauseAfter(int attempt) {
        int sinceLongPause = (attempt + 1) % VIEWS_BETWEEN_LONG_PAUSES;
        return sinceLongPause == 0 ? LONG_PAUSE : Duration.ofMillis(sinceLongPause);
    }

    /** Groups events into chunks. They all have the view's position, so the reader can emit them at once. */
    private final class Chunks {
        private final ScanKey key;
        private final FetchResult.Fetched view;
        private final ChunkFetcher.ScanControl control;
        private final ArrayPool pool;
        private ChunkPages pages;
        private List<ChunkEvent> parts = new ArrayList<>();
        private long bytes;
        private int rows;

        Chunks(TableLayout layout, FetchResult.Fetched view, ChunkFetcher.ScanControl control, ArrayPool pool) {
            this.pool = pool;
            this.pages = new ChunkPages(pool);
            this.key = ScanKey.none(layout);
            this.view = view;
            this.control = control;
        }

        void addAsRead(ChunkEvent part) {
            add(pages.keep(part));
        }

        void add(ChunkEvent part) {
            parts.add(part);
            bytes += part.size();
            rows += part.rows();
            if (bytes >= settings.chunkBytes() || rows >= settings.chunkRows()) {
                submit(false);
            }
        }

        void submit(boolean last) {
            var chunk = new FetchFindings.Chunk(key, parts, pages, false, last);
            pages = new ChunkPages(pool);
            parts = new ArrayList<>();
            bytes = 0;
            rows = 0;
            control.submit(new FetchResult.Fetched(
                    chunk, view.lowWatermark(), view.logEnd(), view.server(), view.serverId(), view.epochSeconds()));
        }
    }
}
