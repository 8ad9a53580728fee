package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.binlog.BinlogPosition;
import canal.worker.change.CascadePlan;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.RowOperation;
import canal.worker.sink.DeadLetters;
import canal.worker.sink.cascade.CascadeTarget;
import canal.worker.sink.cascade.CascadeWalk;
import canal.worker.sink.cascade.MinimalImages;
import canal.worker.sink.cascade.RowMatch;
import canal.worker.sink.shard.MergedTables;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries out in the target what a row's foreign keys did in the source. The target's own keys are never in force. */
final class CascadeRunner {
    private static final int MAX_KNOWN_SHAPES = 256;

    private final MysqlSettings settings;
    private final @Nullable MergedTables merged;
    private final TargetConnection target;
    private final StatementBatch statements;
    private final TargetTables tables;
    private final BookmarkRow bookmark;
    private final MissingTables missing;
    private final Conflicts conflicts;
    private final @Nullable DeadLetters letters;
    private final Map<ByteBuffer, CascadeShape> shapes = new HashMap<>();

    CascadeRunner(
            MysqlSettings settings,
            @Nullable MergedTables merged,
            TargetConnection target,
            StatementBatch statements,
            TargetTables tables,
            BookmarkRow bookmark,
            MissingTables missing,
            @Nullable DeadLetters letters,
            Conflicts conflicts) {
        this.conflicts = conflicts;
        this.settings = settings;
        this.merged = merged;
        this.target = target;
        this.statements = statements;
        this.tables = tables;
        this.bookmark = bookmark;
        this.missing = missing;
        this.letters = letters;
    }

    /**
     * Reads the next row's two images for its cascade, and gives what to run once the row's own statement has been added.
     *
     * @param parent null if it is not captured
     */
    Runnable prepare(ApplyInstruction.Rows event, @Nullable TargetTable parent, BinlogPosition transaction) {
        CascadeShape shape = shapeOf(event.cascade());
        CascadePlan cascade = shape.cascade();
        Map<String, @Nullable String> before = values(event.rows(), shape.columns());
        Map<String, @Nullable String> changed = values(event.rows(), shape.columns());
        Consumer<String> onDeadEnd = why -> requireSkipped(cascade, transaction, why);
        CascadeTarget<String> all = new SqlCascadeTarget(
                settings.renames(),
                target,
                statements,
                tables,
                missing,
                new RowFailures(target),
                conflicts,
                transaction);
        CascadeTarget<String> cascadeTarget =
                merged == null ? all : merged.confine(cascade, all, SqlLiterals::text, onDeadEnd);
        boolean delete = event.operation() == RowOperation.DELETE;
        if (parent != null && (delete || !changed.isEmpty())) {
            complete(before, changed, cascade, parent, cascadeTarget);
        }
        if (letters != null && (delete || !changed.isEmpty())) {
            letters.onCascade(cascade);
        }
        var walk = new CascadeWalk<>(cascade, cascadeTarget, onDeadEnd);
        return delete ? () -> walk.deleted(before) : () -> walk.updated(before, changed);
    }

    /** Moves the buffer past the next row's two images for its cascade, and says whether there is nothing to carry out. */
    boolean skipIfIdle(ApplyInstruction.Rows event, ByteBuffer rows) {
        int columns = shapeOf(event.cascade()).columns().size();
        var _ = new SqlRowValues(rows, columns);
        return new SqlRowValues(rows, columns).present().isEmpty() && event.operation() == RowOperation.UPDATE;
    }

    private static void complete(
            Map<String, @Nullable String> before,
            Map<String, @Nullable String> changed,
            CascadePlan cascade,
            TargetTable parent,
            CascadeTarget<String> cascadeTarget) {
        if (before.isEmpty()) {
            return;
        }
        RowMatch<String> row = RowMatch.of(cascade.table(), before);
        MinimalImages.complete(
                before,
                changed,
                cascade.referencedColumns().stream().filter(parent::receives).toList(),
                columns ->
                        cascadeTarget.read(row, columns, Map.of(), 1).stream().findFirst(),
                (column, value) -> cascadeTarget
                        .read(row, List.of(column), Collections.singletonMap(column, value), 1)
                        .isEmpty());
    }

    private void requireSkipped(CascadePlan cascade, BinlogPosition transaction, String why) {
        String position = transaction.toString();
        if (!settings.allowUnloggedCascades() && !bookmark.isSkipped(position)) {
            throw new Problem(
                            Reason.CASCADES_NOT_LOGGED,
                            "A change to %s may cascade through %s. To go on without that part of it, put the cause right, empty the target's tables below that key, add a backfill of them to spec.operations, and run: %s"
                                    .formatted(cascade.table(), why, bookmark.howToSkip(position)))
                    .at(position);
        }
    }

    private static Map<String, @Nullable String> values(ByteBuffer rows, List<String> columns) {
        var cells = new SqlRowValues(rows, columns.size());
        var values = new HashMap<String, @Nullable String>();
        cells.present().stream()
                .forEach(column -> values.put(
                        columns.get(column), cells.hasValue(column) ? new String(cells.sql(column), US_ASCII) : null));
        return values;
    }

    private CascadeShape shapeOf(ByteBuffer bytes) {
        CascadeShape shape = shapes.get(bytes);
        if (shape == null) {
            if (shapes.size() >= MAX_KNOWN_SHAPES) {
                shapes.clear();
            }
            shape = ApplyInstruction.fromJson(bytes, CascadeShape.class);
            // A copy, since the shape lies in an array that holds many rows too.
            shapes.put(
                    ByteBuffer.allocate(bytes.remaining())
                            .put(bytes.duplicate())
                            .flip(),
                    shape);
        }
        return shape;
    }
}
