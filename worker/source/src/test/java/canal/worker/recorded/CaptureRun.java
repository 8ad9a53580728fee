package canal.worker.recorded;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.PositionOrder;
import canal.worker.bytes.ByteWriter;
import canal.worker.capture.BinlogStreamReader;
import canal.worker.capture.CaptureSettings;
import canal.worker.capture.CapturedChange;
import canal.worker.capture.ChangeReceiver;
import canal.worker.change.Change;
import canal.worker.change.ChangeKind;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Warnings;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.rules.RuleEncoder;
import canal.worker.schema.SchemaHistory;
import canal.worker.source.BinlogSource;
import canal.worker.source.PositionResolver;
import canal.worker.source.StartPosition;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the real {@link BinlogStreamReader} in this thread, and describes what it delivers. */
final class CaptureRun {
    /**
     * One change, with what a checkpoint would hold once it is confirmed.
     *
     * @param lines one for each row, such as {@code UPDATE shop.orders id=1 state=paid}
     */
    record Delivered(List<String> lines, Cursor after, List<String> storedSchema) {}

    final Set<Kind> kinds = EnumSet.of(Kind.INSERTS, Kind.UPDATES, Kind.DELETES);
    List<String> excluded = List.of();
    List<ColumnFilter.Rule> columnRules = List.of();
    Set<String> skipped = Set.of();
    long holdBytes = 1 << 20;

    private final BinlogSource source;
    private final List<String> firstSchema;
    private final List<String> included;
    private final BinlogPosition start;

    CaptureRun(RecordedServer server, String... included) {
        this(server.source(), server.firstSchema(), included);
    }

    CaptureRun(BinlogSource source, List<String> firstSchema, String... included) {
        this.source = source;
        this.firstSchema = firstSchema;
        this.included = List.of(included);
        this.start = new PositionResolver(source)
                .find(new StartPosition.Earliest(), 0)
                .position();
    }

    static List<String> linesOf(List<Delivered> changes) {
        return changes.stream().flatMap(change -> change.lines().stream()).toList();
    }

    List<String> lines() {
        return linesOf(all());
    }

    List<Delivered> all() {
        return after(Cursor.at(start), firstSchema);
    }

    /** Streams to the end of the recording, as a worker does that starts from a checkpoint. */
    List<Delivered> after(Cursor cursor, List<String> storedSchema) {
        return read(
                cursor,
                storedSchema,
                reader -> assertThatThrownBy(reader::run).isInstanceOf(RecordedServer.EndOfRecordingException.class));
    }

    /** For a real server, whose stream has no end. */
    List<Delivered> upToTheEndOfTheBinlog() {
        PositionOrder end = new PositionResolver(source).endOfLog(start.file());
        return read(Cursor.at(start), firstSchema, reader -> reader.runUntil(end));
    }

    private List<Delivered> read(Cursor cursor, List<String> storedSchema, Consumer<BinlogStreamReader> run) {
        SchemaHistory history = SchemaHistory.restore(storedSchema, Base64.getDecoder()::decode);
        var delivered = new ArrayList<Delivered>();
        var receiver = new ChangeReceiver() {
            @Override
            public void accept(CapturedChange captured) {
                // When a reader reports progress depends on the clock.
                if (captured.kind() != ChangeKind.PROGRESS) {
                    delivered.add(new Delivered(
                            afterRules(captured.change()),
                            captured.after(),
                            history.persist(start.order(), start.order(), Base64.getEncoder()::encodeToString)));
                }
            }

            @Override
            public void flush() {}
        };
        GtidSet none = GtidSet.parse("", start.file().timeline().mariaDb());
        var selection = new ChangeSelection(TableFilter.of(included, excluded), new ColumnFilter(columnRules), kinds);
        run.accept(new BinlogStreamReader(
                new BinlogStreamReader.Input(source, history, none, skipped),
                new CaptureSettings(selection, List.of(), holdBytes),
                cursor,
                receiver,
                new Warnings(),
                BinlogStreamReader.Observer.NONE));
        return delivered;
    }

    private static List<String> afterRules(@Nullable Change change) {
        var lines = new ArrayList<String>();
        if (change != null) {
            new RuleEncoder((passed, _, _) -> {
                        lines.addAll(describe(passed));
                        return 0;
                    })
                    .encode(change, 0, new ByteWriter());
        }
        return lines;
    }

    private static List<String> describe(Change change) {
        return switch (change) {
            case Change.Begin _ -> List.of("BEGIN");
            case Change.Commit _ -> List.of("COMMIT");
            case Change.Sql sql ->
                List.of(sql.statement().kind() + " " + sql.statement().named());
            case Change.Rows rows -> describeRows(rows.event());
        };
    }

    private static List<String> describeRows(RowsEvent event) {
        var lines = new ArrayList<String>();
        var reader = new RowReader(ZoneOffset.UTC);
        reader.open(event);
        while (reader.next()) {
            RowImage image = event.operation() == RowOperation.DELETE ? reader.before() : reader.after();
            var line = new ByteWriter();
            line.putUtf8(event.operation() + " " + event.layout().name());
            for (int i = 0; i < image.count(); i++) {
                line.putUtf8(" " + image.column(i).name() + "=");
                image.writeText(image.column(i), line);
            }
            lines.add(line.toString());
        }
        return lines;
    }
}
