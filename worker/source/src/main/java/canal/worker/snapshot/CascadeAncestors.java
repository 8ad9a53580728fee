package canal.worker.snapshot;

import canal.worker.bytes.ByteWriter;
import canal.worker.problem.Problem;
import canal.worker.row.Column;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.schema.ForeignKey;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.ForeignKeyReference.Action;
import canal.worker.transaction.TransactionEvent;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The deletes and updates in other tables that can cascade into one table through a chain of foreign keys, without the
 * binlog showing it.
 */
final class CascadeAncestors {
    /** @param column in lower case; {@link #DELETE} for the whole row, and {@link #ANY} for an update of any column */
    private record Cause(TableName table, String column) {}

    // No column has these names.
    private static final String DELETE = "";
    private static final String ANY = " ";

    static final CascadeAncestors NONE = new CascadeAncestors(List.of(), List.of());

    private final Set<Cause> causes = new HashSet<>();
    private final Set<TableName> tables = new HashSet<>();
    private final RowReader reader = new RowReader(ZoneOffset.UTC);
    private final ByteWriter scratch = new ByteWriter();

    private CascadeAncestors(List<ForeignKey> keys, List<Cause> effects) {
        var pending = new ArrayDeque<>(effects);
        while (!pending.isEmpty()) {
            Cause effect = pending.remove();
            for (ForeignKey key : keys) {
                if (key.table().equals(effect.table())) {
                    causesOf(effect, key).stream().filter(causes::add).forEach(pending::add);
                }
            }
        }
        causes.forEach(cause -> tables.add(cause.table()));
    }

    /** The changes that can delete or update the table's rows. */
    static CascadeAncestors ofRows(List<ForeignKey> keys, TableName table) {
        return new CascadeAncestors(keys, List.of(new Cause(table, DELETE), new Cause(table, ANY)));
    }

    /** The changes that can alter these columns of the table. */
    static CascadeAncestors ofColumns(List<ForeignKey> keys, TableName table, List<String> columns) {
        return new CascadeAncestors(
                keys,
                columns.stream().map(name -> new Cause(table, folded(name))).toList());
    }

    /** The changes that can trigger this key's action by cascading into its parent. */
    static CascadeAncestors through(List<ForeignKey> keys, ForeignKey key) {
        return new CascadeAncestors(
                keys,
                Stream.of(DELETE, ANY)
                        .flatMap(column -> causesOf(new Cause(key.table(), column), key).stream())
                        .toList());
    }

    /** Whether this key's action can alter any of these columns of its own table. */
    static boolean changes(ForeignKey key, List<String> columns) {
        return columns.stream()
                .anyMatch(name ->
                        !causesOf(new Cause(key.table(), folded(name)), key).isEmpty());
    }

    boolean isEmpty() {
        return causes.isEmpty();
    }

    /** @param parsed is asked only for an update of an ancestor */
    boolean isReachedBy(TableName table, TransactionEvent.Rows rows, Supplier<RowsEvent> parsed) {
        RowOperation operation = RowsEvent.operationOf(rows.eventType());
        if (!tables.contains(table) || operation == RowOperation.INSERT || !RowsEvent.mayCascadeUnlogged(rows.body())) {
            return false;
        }
        if (operation == RowOperation.DELETE) {
            return causes.contains(new Cause(table, DELETE));
        }
        if (causes.stream()
                .noneMatch(
                        cause -> cause.table().equals(table) && !cause.column().equals(DELETE))) {
            return false;
        }
        try {
            return causes.contains(new Cause(table, ANY)) || changesACause(table, parsed.get());
        } catch (Problem problem) {
            // Assume the worst. Capture, not the snapshot, decides whether unreadable rows stop the stream.
            if (problem.reason().isAboutAnEvent()) {
                return true;
            }
            throw problem;
        }
    }

    private boolean changesACause(TableName table, RowsEvent update) {
        List<Column> referenced = update.layout().columns().stream()
                .filter(column -> !column.name().isEmpty() && causes.contains(new Cause(table, folded(column.name()))))
                .toList();
        boolean changed = false;
        reader.open(update);
        while (!changed && reader.next()) {
            changed = referenced.stream()
                    .anyMatch(column -> reader.after().has(column) && reader.changed(column, scratch));
        }
        reader.release();
        return changed;
    }

    private static List<Cause> causesOf(Cause effect, ForeignKey key) {
        TableName parent = key.parent();
        if (parent == null) {
            return List.of();
        }
        var delete = new Cause(parent, DELETE);
        if (effect.column().equals(DELETE)) {
            return key.onDelete() == Action.CASCADE ? List.of(delete) : List.of();
        }
        var causes = new ArrayList<Cause>();
        if (effect.column().equals(ANY) || key.columns().contains(effect.column())) {
            if (key.onDelete() != Action.RESTRICT && key.onDelete() != Action.CASCADE) {
                causes.add(delete);
            }
            if (key.onUpdate() != Action.RESTRICT) {
                (key.parentColumns().isEmpty() ? List.of(ANY) : key.parentColumns())
                        .forEach(column -> causes.add(new Cause(parent, column)));
            }
        }
        return causes;
    }

    private static String folded(String column) {
        return column.toLowerCase(Locale.ROOT);
    }
}
