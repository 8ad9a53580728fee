package canal.worker.sink.postgresql.rows;

import canal.worker.binlog.BinlogPosition;
import canal.worker.change.CascadePlan;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.RowOperation;
import canal.worker.sink.cascade.CascadeWalk;
import canal.worker.sink.cascade.MinimalImages;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.RecordJson;
import canal.worker.sink.postgresql.mapping.TableShape;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import canal.worker.sink.postgresql.mapping.ValueFitter;
import canal.worker.sink.postgresql.server.BookmarkRow;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTables;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries out in the target what a row's foreign keys did in the source. */
final class CascadeRunner {
    private static final int MAX_KNOWN_SHAPES = 256;

    private final TargetConnection target;
    private final TargetTables tables;
    private final PendingTables pending;
    private final Mapping mapping;
    private final BookmarkRow bookmark;
    private final SourceQueries source;
    private final boolean allowDeadEnds;
    private final Map<ByteBuffer, CascadeShape> shapes = new HashMap<>();

    CascadeRunner(
            TargetConnection target,
            TargetTables tables,
            PendingTables pending,
            Mapping mapping,
            BookmarkRow bookmark,
            SourceQueries source,
            boolean allowDeadEnds) {
        this.target = target;
        this.tables = tables;
        this.pending = pending;
        this.mapping = mapping;
        this.bookmark = bookmark;
        this.source = source;
        this.allowDeadEnds = allowDeadEnds;
    }

    /**
     * Reads the next row's two lines for its cascade, and gives what to run once the row itself has been changed.
     *
     * @param parent null if it is not captured, and then so is the row's identity
     */
    Runnable prepare(
            EncodedRows event, @Nullable RowChanges parent, @Nullable Row identity, BinlogPosition transaction) {
        CascadeShape shape = shapeOf(event.cascade());
        CascadePlan plan = shape.plan();
        Map<String, @Nullable String> before = values(event, shape);
        Map<String, @Nullable String> changed = values(event, shape);
        boolean delete = event.operation() == RowOperation.DELETE;
        if (parent != null && identity != null && (delete || !changed.isEmpty())) {
            complete(before, changed, shape, parent, identity);
        }
        Consumer<String> onDeadEnd = why -> requireSkipped(plan, transaction, why);
        var walk = new CascadeWalk<>(
                plan,
                pending.confine(
                        plan,
                        new CascadeTables(target, tables, pending, mapping, source, event.micros(), onDeadEnd),
                        onDeadEnd),
                onDeadEnd);
        return delete ? () -> walk.deleted(before) : () -> walk.updated(before, changed);
    }

    CascadePlan planOf(EncodedRows event) {
        return shapeOf(event.cascade()).plan();
    }

    private static void complete(
            Map<String, @Nullable String> before,
            Map<String, @Nullable String> changed,
            CascadeShape shape,
            RowChanges parent,
            Row identity) {
        TableShape table = parent.pending().table().shape;
        MinimalImages.complete(
                before,
                changed,
                shape.referenced().stream()
                        .map(TableShape.Field::name)
                        .filter(name -> table.indexOf(name) >= 0)
                        .toList(),
                columns -> parent.stored(identity, true).map(row -> {
                    var values = new ArrayList<@Nullable String>();
                    columns.forEach(name -> values.add(row.value(table.indexOf(name))));
                    return values;
                }),
                (name, value) -> Objects.equals(value, before.get(name)));
    }

    private Map<String, @Nullable String> values(EncodedRows event, CascadeShape shape) {
        Row row = Row.read(event.parents(), shape.referenced().size());
        var values = new HashMap<String, @Nullable String>();
        row.present().stream().forEach(i -> {
            TableShape.Field field = shape.referenced().get(i);
            String value = row.value(i);
            var fitter = new ValueFitter(
                    field.type(),
                    TargetColumn.mapped(field.name(), field.type()),
                    shape.plan().table().toString(),
                    mapping.values());
            values.put(field.name(), value == null ? null : fitter.fit(value));
        });
        return values;
    }

    private void requireSkipped(CascadePlan plan, BinlogPosition transaction, String why) {
        String position = transaction.toString();
        if (!allowDeadEnds && !bookmark.isSkipped(position)) {
            throw new Problem(
                            Reason.CASCADES_NOT_LOGGED,
                            "A change to %s may cascade through %s. To go on without that part of it, put the cause right, empty the target's tables below that key, add a backfill of them to spec.operations, and run: %s"
                                    .formatted(plan.table(), why, bookmark.howToSkip(position)))
                    .at(position);
        }
    }

    private CascadeShape shapeOf(ByteBuffer bytes) {
        CascadeShape shape = shapes.get(bytes);
        if (shape == null) {
            if (shapes.size() >= MAX_KNOWN_SHAPES) {
                shapes.clear();
            }
            shape = RecordJson.read(bytes, CascadeShape.class);
            // A copy, since the batch's bytes are used again.
            shapes.put(
                    ByteBuffer.allocate(bytes.remaining())
                            .put(bytes.duplicate())
                            .flip(),
                    shape);
        }
        return shape;
    }
}
