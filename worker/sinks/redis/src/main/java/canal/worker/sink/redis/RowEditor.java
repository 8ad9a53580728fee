package canal.worker.sink.redis;

import canal.worker.row.RowOperation;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.key.Field;
import canal.worker.sink.redis.key.KeySpace;
import canal.worker.sink.redis.key.TableShape;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Changes rows of which the log has only a part, rows whose key might be another row's, and rows of tables with no key. */
final class RowEditor {
    private static final int SURROGATE_BYTES = 12;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** @param row null if only the key is known */
    private record Stored(String key, @Nullable Map<String, @Nullable String> row) {}

    private final RowStore store;
    private final RowIndexes indexes;
    private final Tables tables;
    private final Origins origins;

    RowEditor(RowStore store, RowIndexes indexes, Tables tables, Origins origins) {
        this.store = store;
        this.indexes = indexes;
        this.tables = tables;
        this.origins = origins;
    }

    static String whyShared(TableShape shape, KeySpace space) {
        String remedy = space.unique()
                ? "They are on different sources. Give each source a destination and a key of its own, or make their ids differ."
                : "Put {@key} in that key, or use columns with a unique index, whose values differ between sources too.";
        return "Two rows of %s have the same key %s. %s If the other row is gone from the source, delete its key."
                .formatted(shape.table(), space, remedy);
    }

    /** Announces the reads that {@link #apply} will make. */
    void expect(Step.Edit edit) {
        KeySpace space = edit.space();
        String old = space.keyOf(edit.before());
        if (old != null) {
            store.expect(space, old);
        }
        String key = space.keyOf(edit.after());
        if (key != null && mayBeTaken(space) && !key.equals(old)) {
            store.expect(space, key);
        }
    }

    /** False if another row has the new key. The old version is gone even so. */
    boolean apply(Step.Edit edit, String source) {
        origins.mark(edit, source);
        TableShape shape = edit.shape();
        KeySpace space = edit.space();
        boolean insert = edit.operation() == RowOperation.INSERT;
        if (!insert && !shape.identifying().stream().map(Field::name).allMatch(edit.before()::containsKey)) {
            tables.giveUp(shape.table(), "the log does not say which row has changed");
            return true;
        }
        Stored old = insert ? null : find(edit);
        Map<String, @Nullable String> row = newRow(edit, old);
        String key = row == null ? null : space.keyOf(row);
        if (!space.unique()
                || space.hasSurrogate()
                || (old != null
                        && row != null
                        && edit.extent() == Step.Extent.CHANGES
                        && !old.key().equals(key))) {
            tables.unsettle(shape.table(), space);
        }
        if (old != null && row != null && old.key().equals(key)) {
            store.put(shape.fields(), space, old.key(), row);
            return true;
        }
        if (old != null) {
            store.remove(old.key());
        }
        if (row == null && edit.operation() != RowOperation.DELETE) {
            onNotBuilt(edit);
        }
        return row == null || key == null || put(shape, space, key, row);
    }

    /** False if another row has that key. */
    boolean put(TableShape shape, KeySpace space, String key, Map<String, @Nullable String> row) {
        if (mayBeTaken(space) && !tables.isGivenUp(shape.table())) {
            Map<String, @Nullable String> holder = store.read(shape.fields(), space, key);
            if (holder != null && !isSameRow(shape, holder, row)) {
                return false;
            }
        }
        store.put(shape.fields(), space, key, row);
        return true;
    }

    private boolean mayBeTaken(KeySpace space) {
        return !space.unique() || (origins.areSeveral() && !space.hasSurrogate());
    }

    /** Null if the row is deleted, or cannot be made whole. A part of a row is never stored. */
    private static @Nullable Map<String, @Nullable String> newRow(Step.Edit edit, @Nullable Stored old) {
        if (edit.operation() == RowOperation.DELETE || edit.extent() == Step.Extent.LACKING) {
            return null;
        }
        Map<String, @Nullable String> earlier = old == null ? null : old.row();
        if (earlier == null && edit.extent() != Step.Extent.WHOLE) {
            return null;
        }
        var row = earlier == null ? new HashMap<String, @Nullable String>() : new HashMap<>(earlier);
        row.putAll(edit.after());
        if (earlier == null && edit.space().hasSurrogate()) {
            row.put(KeySpace.SURROGATE, drawSurrogate(edit.shape()));
        }
        return row;
    }

    /** A row that was missing before stays missing, unless a NULL in its key was the reason. */
    private void onNotBuilt(Step.Edit edit) {
        KeySpace space = edit.space();
        var known = new HashMap<>(edit.before());
        known.putAll(edit.after());
        String key = space.keyOf(known);
        if (key != null && space.unique()) {
            Map<String, @Nullable String> holder =
                    mayBeTaken(space) ? store.read(edit.shape().fields(), space, key) : null;
            if (holder == null || origins.areSame(holder, known)) {
                store.remove(key);
            }
        }
        boolean mayGetAKey = space.columns().stream()
                .anyMatch(column -> edit.before().get(column) == null
                        && edit.after().get(column) != null
                        && edit.shape().field(column).orElseThrow().nullable());
        if (edit.extent() == Step.Extent.LACKING || mayGetAKey) {
            tables.onRowsMissing(
                    edit.shape().table(), "the log lacks values of a row, which binlog_row_image=FULL would give");
        }
    }

    private @Nullable Stored find(Step.Edit edit) {
        TableShape shape = edit.shape();
        KeySpace space = edit.space();
        if (edit.before().keySet().containsAll(space.columns())) {
            String key = space.keyOf(edit.before());
            if (key == null) {
                return null;
            }
            Map<String, @Nullable String> row = store.read(shape.fields(), space, key);
            return row == null || isSameRow(shape, row, edit.before()) ? new Stored(key, row) : null;
        }
        var tuple = new ArrayList<@Nullable String>();
        shape.identifying()
                .forEach(field ->
                        tuple.add(StoredRows.asRead(space, field, edit.before().get(field.name()))));
        var found = new ArrayList<Stored>();
        tables.unsettle(shape.table(), space);
        indexes.find(shape, space, shape.identifying(), List.of(tuple), () -> !found.isEmpty(), (key, row, exact) -> {
            if (exact && origins.areSame(row, edit.before())) {
                found.add(new Stored(key, row));
            }
        });
        return found.isEmpty() ? null : found.getFirst();
    }

    private static String drawSurrogate(TableShape shape) {
        var bytes = new byte[SURROGATE_BYTES];
        // MariaDB logs each change of a sequence as an insert, which replaces its one row.
        if (!shape.fields().getFirst().name().equals("next_not_cached_value")) {
            RANDOM.nextBytes(bytes);
        }
        return Raw.ofReply(bytes);
    }

    private boolean isSameRow(
            TableShape shape, Map<String, @Nullable String> one, Map<String, @Nullable String> other) {
        return origins.areSame(one, other)
                && shape.identity().stream().allMatch(column -> Objects.equals(one.get(column), other.get(column)));
    }
}
