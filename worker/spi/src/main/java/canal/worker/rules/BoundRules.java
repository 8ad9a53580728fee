package canal.worker.rules;

import canal.worker.bytes.ByteWriter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEventBuilder;
import canal.worker.row.RowsEventBuilder.Replacement;
import canal.worker.row.TableLayout;
import canal.worker.row.TableRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The masks and conditions of one version of a table, which decide what becomes of each row. It belongs to one thread. */
final class BoundRules {
    private final ResolvedRules rules;
    private final TableLayout layout;
    private final List<Column> delivered;
    private final @Nullable Replacement[] masks;
    private final List<RowCondition.Bound> conditions = new ArrayList<>();

    /** The columns whose mask gives different values the same result. */
    private final List<Column> blurred = new ArrayList<>();

    private final boolean keyless;

    private record Applied(List<String> masked, List<String> blurred) implements TableRules {
        @Override
        public boolean needs(String column) {
            return true;
        }

        @Override
        public boolean conceals(String column) {
            return masked.contains(column);
        }

        @Override
        public boolean hasBlurred(String column) {
            return blurred.contains(column);
        }
    }

    BoundRules(TableLayout source, ResolvedRules rules) {
        this.rules = rules;
        masks = new Replacement[source.columns().size()];
        keyless = source.columns().stream().noneMatch(Column::isKey);
        var masked = new ArrayList<String>();
        var remaining = new ArrayList<Column>();
        for (Column column : source.columns()) {
            boolean kept = column.delivered() && rules.exclusions().needs(column.name());
            Optional<Mask> mask = kept ? rules.masks().apply(column.name()) : Optional.empty();
            if (mask.isPresent()) {
                var masker = new ColumnMasker(source, column);
                masks[column.index()] = masker.replacement(mask.get());
                masked.add(column.name());
                if (masker.blurs(mask.get())) {
                    blurred.add(column);
                }
            }
            remaining.add(kept && mask.isEmpty() ? column : column.concealed(kept));
        }
        layout = source.afterRules(
                remaining,
                new Applied(masked, blurred.stream().map(Column::name).toList()));
        delivered = remaining.stream().filter(Column::delivered).toList();
        for (RowCondition condition : rules.conditions()) {
            List<Column> read = condition.columns().stream()
                    .map(name -> rules.columnCalled(name, source))
                    .toList();
            conditions.add(condition.bind(source.name(), read));
        }
    }

    /** As consumers see it. */
    TableLayout layout() {
        return layout;
    }

    boolean filtersRows() {
        return !conditions.isEmpty();
    }

    RowsEventBuilder newBuilder(ByteWriter body) {
        return new RowsEventBuilder(layout, masks, body);
    }

    /** What the reader's row is delivered as, or null if it is not. */
    @Nullable
    RowOperation outcome(RowOperation logged, RowReader rows) {
        boolean was = logged != RowOperation.INSERT && matches(rows.before(), rows.before());
        boolean is = logged != RowOperation.DELETE && matches(rows.after(), rows.before());
        if (!was && !is) {
            return null;
        }
        RowOperation outcome = !is ? RowOperation.DELETE : was ? RowOperation.UPDATE : RowOperation.INSERT;
        if (!rules.wanted().test(outcome)) {
            return null;
        }
        if (was) {
            requireIdentity(rows.before());
        } else if (logged == RowOperation.UPDATE) {
            requireWholeRow(rows);
        }
        return outcome;
    }

    /**
     * Whether consumers could tell the two images of an update apart.
     *
     * @param scratch is written to, and left empty
     */
    boolean showsChange(RowReader rows, ByteWriter scratch) {
        for (int i = 0; i < delivered.size(); i++) {
            Column column = delivered.get(i);
            if (masks[column.index()] == null && rows.after().has(column) && rows.changed(column, scratch)) {
                return true;
            }
        }
        for (int i = 0; i < delivered.size(); i++) {
            Column column = delivered.get(i);
            Replacement mask = masks[column.index()];
            if (mask != null && rows.after().has(column) && differsMasked(column, mask, rows, scratch)) {
                return true;
            }
        }
        return false;
    }

    private static boolean differsMasked(Column column, Replacement mask, RowReader rows, ByteWriter scratch) {
        RowImage before = rows.before();
        RowImage after = rows.after();
        if (!before.has(column) || before.isNull(column) || after.isNull(column)) {
            return !before.has(column) || before.isNull(column) != after.isNull(column);
        }
        mask.write(before, scratch);
        int second = scratch.length();
        mask.write(after, scratch);
        boolean same = Arrays.equals(scratch.array(), 0, second, scratch.array(), second, scratch.length());
        scratch.reset();
        return !same;
    }

    private boolean matches(RowImage row, RowImage fallback) {
        for (int i = 0; i < conditions.size(); i++) {
            if (!conditions.get(i).holds(row, fallback)) {
                return false;
            }
        }
        return true;
    }

    /** Without a primary key, a partial before image names its row by a unique key. */
    private void requireIdentity(RowImage before) {
        for (int i = 0; keyless && i < blurred.size() && !before.isComplete(); i++) {
            if (before.has(blurred.get(i))) {
                throw new Problem(
                        Reason.INVALID_SPEC,
                        "The log names rows of %s by %s, whose mask would make different rows look alike. Mask it with Hash."
                                .formatted(layout.name(), blurred.get(i).name()));
            }
        }
    }

    private void requireWholeRow(RowReader rows) {
        for (int i = 0; i < delivered.size(); i++) {
            Column column = delivered.get(i);
            RowImage after = rows.after();
            boolean onlyEdits = after.isPartial(column) && !after.hasWholeJson(column) && masks[column.index()] == null;
            if (onlyEdits || (!after.has(column) && !rows.before().has(column))) {
                throw new Problem(
                        Reason.ROW_FILTER_FAILED,
                        "An update brings a row of %s into the filter in tables.rows, but the log lacks its column %s. Set binlog_row_image=FULL, pass over this transaction with skipTransaction, and backfill the table."
                                .formatted(layout.name(), column.name()));
            }
        }
    }
}
