package canal.worker.sink.mysql;

import canal.worker.row.RowOperation;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sorts one table's changes into stages of deletes, updates and inserts, which follow each other in turn.
 *
 * <p>A change goes into the first stage of its kind that comes after the last change of its row. One that takes a unique
 * value also comes after every earlier change that frees one. That needs no values, and so holds under any collation,
 * prefix or expression.
 */
final class TableStages {
    private static final int DELETES = 0;
    private static final int UPDATES = 1;
    private static final int INSERTS = 2;
    private static final int KINDS = 3;

    /** Folding copies a row, and a larger one is not worth it. */
    private static final int MAX_FOLDED_BYTES = 16 * 1024;

    private static final class Change {
        private final int stage;
        private Row row;

        Change(int stage, Row row) {
            this.stage = stage;
            this.row = row;
        }
    }

    private final TargetTable table;
    private final RowKeys keys;
    private final List<List<Change>> stages = new ArrayList<>();

    /** By the hash of a row's key. Two rows that share a hash only keep their order. */
    private final Map<Long, Change> latest = new HashMap<>();

    private int lastFreeing;

    TableStages(TargetTable table) {
        this.table = table;
        this.keys = table.keys();
    }

    boolean isFor(TargetTable other) {
        return table.isLike(other);
    }

    void add(Row row) {
        if (!table.mayReorder()) {
            place(row, DELETES, 0);
            return;
        }
        Long key = keys.of(row.first(), row.first());
        Change earlier = latest.get(key);
        int from = earlier == null ? 0 : earlier.stage + 1;
        switch (row.event().operation()) {
            case INSERT -> latest.put(key, place(row, INSERTS, keys.haveRivals() ? Math.max(from, lastFreeing) : from));
            case DELETE -> latest.put(key, freeing(place(row, DELETES, from)));
            case UPDATE -> {
                if (keys.areChangedBy(row.after().present())) {
                    Long newKey = keys.of(row.first(), row.after());
                    Change there = latest.get(newKey);
                    from = Math.max(Math.max(from, lastFreeing), there == null ? 0 : there.stage + 1);
                    Change change = freeing(place(row, UPDATES, from));
                    latest.put(key, change);
                    latest.put(newKey, change);
                } else if (earlier == null || !fold(earlier, row)) {
                    latest.put(key, place(row, UPDATES, from));
                }
            }
        }
    }

    void forEach(Consumer<Row> writing) {
        for (int stage = 0; stage < stages.size(); stage++) {
            if (stage % KINDS == UPDATES) {
                byColumns(stages.get(stage), writing);
            } else {
                stages.get(stage).forEach(change -> writing.accept(change.row));
            }
        }
    }

    /** Updates of unique values stay in the source's order, since each may take what the one before it has freed. */
    private void byColumns(List<Change> updates, Consumer<Row> writing) {
        var alike = new LinkedHashMap<@Nullable BitSet, List<Row>>();
        for (Change change : updates) {
            BitSet set = change.row.after().present();
            alike.computeIfAbsent(keys.areChangedBy(set) ? null : set, _ -> new ArrayList<>())
                    .add(change.row);
        }
        alike.values().forEach(rows -> rows.forEach(writing));
    }

    private Change place(Row row, int kind, int from) {
        var change = new Change(from + Math.floorMod(kind - from, KINDS), row);
        while (stages.size() <= change.stage) {
            stages.add(new ArrayList<>());
        }
        stages.get(change.stage).add(change);
        return change;
    }

    private Change freeing(Change change) {
        lastFreeing = Math.max(lastFreeing, change.stage);
        return change;
    }

    /**
     * Makes one change of an update and the insert or update before it, unless that could hide a conflict or a refusal.
     * A delete is never folded: the insert before it may clash, and the one after it must reset the target's own columns.
     */
    private boolean fold(Change earlier, Row update) {
        Row first = earlier.row;
        RowOperation operation = first.event().operation();
        BitSet set = update.after().present();
        if (operation == RowOperation.DELETE
                || !keys.areSame(first.first(), update.first())
                || (operation == RowOperation.UPDATE && first.after().present().intersects(keys.key()))
                || !table.arePlain(set)
                || !table.areAsInSource(set)
                || first.after().size() + update.after().size() > MAX_FOLDED_BYTES) {
            return false;
        }
        BitSet compared = update.compared();
        for (int column = compared.nextSetBit(0); column >= 0; column = compared.nextSetBit(column + 1)) {
            SqlRowValues left = first.after().length(column) > 0 ? first.after() : first.before();
            if (!left.hasSame(column, update.before())) {
                return false;
            }
        }
        earlier.row = first.setting(first.after().overlaidBy(update.after()));
        return true;
    }
}
