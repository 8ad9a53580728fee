package canal.worker.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.MysqlServer;
import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.GtidSet;
import canal.worker.bytes.ByteWriter;
import canal.worker.capture.BinlogStreamReader;
import canal.worker.capture.CaptureSettings;
import canal.worker.capture.CapturedChange;
import canal.worker.capture.ChangeReceiver;
import canal.worker.change.Change;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.TableFilter;
import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.SemiSyncAcknowledger;
import canal.worker.mysql.ServerVersion;
import canal.worker.mysql.TlsSettings;
import canal.worker.problem.Warnings;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.schema.SchemaHistory;
import canal.worker.source.BinlogSource;
import canal.worker.source.HistoricalSchemaResolver;
import canal.worker.source.PositionResolver;
import canal.worker.source.SourceConnection;
import canal.worker.source.StartPosition;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies a schema in this process, in small chunks whose reads begin after random delays. Each table's first column is
 * its key, and its second a number that updates raise.
 */
final class JitteryCopy {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final long MAX_DELAY_NANOS = Duration.ofMillis(15).toNanos();

    private final MysqlServer server;
    private final BinlogSource source;
    private final ChangeSelection selection;
    private final SnapshotContext context;
    private final BinlogPosition start;
    private final SchemaHistory history;
    private final AtomicInteger reads = new AtomicInteger();
    private final AtomicInteger roundTrips = new AtomicInteger();
    private final AtomicInteger mostReads = new AtomicInteger();
    private final Map<String, List<String>> copiedKeys = new HashMap<>();
    private final Map<String, String> loggedVersions = new HashMap<>();
    private int updatesBeforeTheirRows;

    private static final class StopException extends RuntimeException {
        final transient Cursor cursor;

        StopException(Cursor cursor) {
            this.cursor = cursor;
        }
    }

    JitteryCopy(MysqlServer server, String schema, String user, int parallelism) {
        this.server = server;
        var endpoint = new Endpoint(
                server.host(),
                server.port(),
                user,
                MysqlServer.CAPTURE_PASSWORD,
                TlsSettings.of(TlsSettings.Mode.DISABLED));
        var direct = new BinlogSource(endpoint, Duration.ofSeconds(30), 1 << 24);
        source = new BinlogSource("jittery", () -> new Delayed(direct.connect()), Duration.ofSeconds(30), 1 << 24);
        var filter = TableFilter.of(List.of(schema + "\\..*"), List.of());
        selection = new ChangeSelection(
                filter,
                new ColumnFilter(List.of()),
                EnumSet.of(ChangeSelection.Kind.INSERTS, ChangeSelection.Kind.UPDATES, ChangeSelection.Kind.DELETES));
        var settings = new SnapshotSettings(
                List.of(new SnapshotRequest(SnapshotRequest.INITIAL, filter::accepts, List.of(filter))),
                OptionalInt.empty(),
                parallelism,
                CHUNK_BYTES,
                1 << 20,
                Optional::of);
        context = new SnapshotContext(settings, new AtomicLong()::incrementAndGet, List::of, Thread::new);
        start = new PositionResolver(direct).find(new StartPosition.Latest(), 0).position();
        history = SchemaHistory.first(
                new HistoricalSchemaResolver(direct, start).startingCatalog(filter::accepts), start.order());
    }

    static boolean isComplete(Cursor cursor) {
        return cursor.snapshot().hasFinished(SnapshotRequest.INITIAL);
    }

    Cursor start() {
        return Cursor.at(start);
    }

    /** Runs until the copy is complete or has given that many more rows, and returns the last cursor. */
    Cursor run(Cursor from, int maxRows) {
        var receiver = new ChangeReceiver() {
            private int rows;

            @Override
            public void accept(CapturedChange captured) {
                if (captured.change() instanceof Change.Rows change) {
                    rows += apply(change.event());
                }
                if (rows >= maxRows || isComplete(captured.after())) {
                    throw new StopException(captured.after());
                }
            }

            @Override
            public void flush() {}
        };
        try {
            new BinlogStreamReader(
                            new BinlogStreamReader.Input(
                                    source,
                                    history,
                                    GtidSet.parse("", server.flavor().isMariaDb())),
                            new CaptureSettings(selection, List.of(), 1 << 20),
                            from,
                            context,
                            from,
                            receiver,
                            new Warnings(),
                            BinlogStreamReader.Observer.NONE)
                    .run();
            throw new AssertionError("a capture ends only by throwing");
        } catch (StopException stop) {
            return stop.cursor;
        }
    }

    void mustHaveEachRowOnce(List<String> tables) {
        for (String table : tables) {
            assertThat(copiedKeys.getOrDefault(table, List.of()))
                    .as(table)
                    .isEqualTo(server.rows("SELECT k FROM " + table + " ORDER BY k").stream()
                            .map(List::getFirst)
                            .toList());
        }
    }

    int updatesBeforeTheirRows() {
        return updatesBeforeTheirRows;
    }

    int roundTrips() {
        return roundTrips.get();
    }

    int mostReadsAtOnce() {
        return mostReads.get();
    }

    private int apply(RowsEvent event) {
        String table = event.layout().name().toString();
        var reader = new RowReader(ZoneOffset.UTC);
        reader.open(event);
        int copied = 0;
        while (reader.next()) {
            String version = text(reader.after(), event, 1);
            if (event.operation() == RowOperation.UPDATE) {
                loggedVersions.put(table + " " + text(reader.before(), event, 0), version);
                continue;
            }
            String key = text(reader.after(), event, 0);
            String row = table + " " + key;
            assertThat(version).as(row).isEqualTo(loggedVersions.getOrDefault(row, "0"));
            updatesBeforeTheirRows += version.equals("0") ? 0 : 1;
            copiedKeys.computeIfAbsent(table, _ -> new ArrayList<>()).add(key);
            copied++;
        }
        return copied;
    }

    private static String text(RowImage image, RowsEvent event, int column) {
        var text = new ByteWriter();
        image.writeText(event.layout().columns().get(column), text);
        return text.toString();
    }

    private final class Delayed implements SourceConnection {
        private final SourceConnection real;

        Delayed(SourceConnection real) {
            this.real = real;
        }

        @Override
        public void sendAhead(List<String> statements) {
            roundTrips.incrementAndGet();
            mostReads.accumulateAndGet(reads.incrementAndGet(), Math::max);
            LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(MAX_DELAY_NANOS));
            reads.decrementAndGet();
            real.sendAhead(statements);
        }

        @Override
        public void forEachRawRow(String sql, int maxRowBytes, ObjIntConsumer<byte[]> action) {
            real.forEachRawRow(sql, maxRowBytes, action);
        }

        @Override
        public void forEachRow(String sql, Consumer<List<@Nullable String>> action) {
            real.forEachRow(sql, action);
        }

        @Override
        public ServerVersion version() {
            return real.version();
        }

        @Override
        public boolean isEncrypted() {
            return real.isEncrypted();
        }

        @Override
        public Dump dump(DumpRequest request, @Nullable SemiSyncAcknowledger semiSync) {
            return real.dump(request, semiSync);
        }

        @Override
        public void close() {
            real.close();
        }
    }
}
