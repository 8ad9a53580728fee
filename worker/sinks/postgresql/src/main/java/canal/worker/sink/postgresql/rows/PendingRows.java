package canal.worker.sink.postgresql.rows;

import canal.worker.sink.postgresql.mapping.Mapping;
import org.jspecify.annotations.Nullable;

/** Folds the changes of one of the source's tables into those that wait for its table in the target. */
final class PendingRows {
    /** Folding copies a row, and a larger one is not worth it. */
    private static final int MAX_FOLDED_BYTES = 64 * 1024;

    /** Fewer belong to everyday work, whose rows soon change again. */
    private static final int MIN_UNREAD_BYTES = 4 * 1024;

    private final BoundTable table;
    private final PendingTables tables;
    private final Mapping mapping;

    PendingRows(BoundTable table, PendingTables tables, Mapping mapping) {
        this.table = table;
        this.tables = tables;
        this.mapping = mapping;
    }

    BoundTable table() {
        return table;
    }

    boolean hasKey() {
        return table.key.length > 0;
    }

    /** Sends all that waits, of every table. The table's writer may be used afterwards. */
    void flush() {
        tables.flush(table);
    }

    /** Takes an event's inserts without reading them, if they are many and nothing is lost by not folding them. */
    boolean offerUnread(Effect wanted, EncodedRows event) {
        Effect effect = hasKey() ? wanted : Effect.INSERT;
        boolean possible = (effect == Effect.INSERT || (effect == Effect.COPY && table.enforcesKey))
                && table.takesAsItIs(event)
                && !mapping.history()
                && !table.isSequence();
        FoldedRows rows = possible
                ? tables.openUnread(table, effect, event.linesEnd - event.linesStart >= MIN_UNREAD_BYTES)
                : null;
        if (rows != null) {
            rows.addUnread(effect, tables.origin(), event.bytes, event.linesStart, event.linesEnd, event.micros());
            tables.onAdded(event.linesEnd - event.linesStart);
        }
        return rows != null;
    }

    /** @param row has the identity, which an update must leave as it is. In a table with no key, it cannot be an update */
    void add(Effect effect, Row row, long micros) {
        FoldedRows rows = tables.openRows(table);
        int hash = row.hash(table.identity);
        int entry = rows.find(row, hash);
        if (entry < 0) {
            rows.set(rows.add(hash, tables.origin()), effect, row, micros);
        } else if (!fold(rows, entry, effect, row, micros)) {
            rows = tables.nextRows(table);
            rows.set(rows.add(hash, tables.origin()), effect, row, micros);
        }
        tables.onAdded(row.size());
    }

    /** False if the two must be sent one after the other. That includes any pair that one table cannot have logged. */
    private boolean fold(FoldedRows rows, int entry, Effect effect, Row row, long micros) {
        // Two shards that have one key must meet in the target, which then refuses the second.
        if (rows.origin(entry) != tables.origin()) {
            return false;
        }
        if (rows.count(entry) == 0) {
            rows.set(entry, effect, row, micros);
            return true;
        }
        if (!hasKey()) {
            return foldEqualRows(rows, entry, effect, micros);
        }
        if (table.ordered
                || mapping.history()
                || !(effect.updates() || table.plain)
                || rows.length(entry) + row.size() > MAX_FOLDED_BYTES) {
            return false;
        }
        Effect first = rows.effect(entry);
        if (first == Effect.INSERT && effect.deletes()) {
            rows.addToCount(entry, -1);
            return true;
        }
        Effect both = together(first == Effect.COPY ? Effect.UPSERT : first, effect);
        if (both != null) {
            rows.set(entry, both, effect.updates() ? rows.row(entry).overlaidBy(row) : row, micros);
        }
        return both != null;
    }

    private static @Nullable Effect together(Effect first, Effect second) {
        boolean present = first == Effect.INSERT || first == Effect.UPSERT || first == Effect.UPDATE;
        return switch (second) {
            case UPDATE, UPDATE_IF_PRESENT -> present || first == second ? first : null;
            case DELETE, DELETE_IF_PRESENT ->
                first == Effect.UPDATE ? Effect.DELETE : first == Effect.UPSERT ? Effect.DELETE_IF_PRESENT : null;
            case UPSERT, COPY, INSERT -> {
                if (first.deletes()) {
                    yield first == Effect.DELETE ? Effect.UPDATE : Effect.UPSERT;
                }
                yield present && second != Effect.INSERT ? first : null;
            }
        };
    }

    private boolean foldEqualRows(FoldedRows rows, int entry, Effect second, long micros) {
        Effect first = rows.effect(entry);
        boolean opposite = first == Effect.INSERT || (first == Effect.DELETE && second == Effect.INSERT);
        boolean possible =
                first == second ? !mapping.keepsDeleted() || rows.micros(entry) == micros : opposite && table.plain;
        if (possible) {
            rows.addToCount(entry, first == second ? 1 : -1);
        }
        return possible;
    }
}
