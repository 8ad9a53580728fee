package canal.worker.sink.postgresql.rows;

import static java.util.stream.Collectors.joining;

import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.server.TargetConnection;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Decides how each change of a row reaches its table. Most are left with the {@link PendingRows}. The others need the
 * stored row, and are sent at once.
 *
 * <p>A change is lenient if the target may rightly lack its row, or have it already.
 */
record RowChanges(PendingRows pending, Mapping mapping) {
    void insert(Row row, long micros, boolean lenient) {
        insert(row, micros, lenient ? Effect.UPSERT : Effect.INSERT);
    }

    /** @param effect what it is if the table has a key */
    void insert(Row row, long micros, Effect effect) {
        if (!row.isComplete()) {
            throw Refusal.ofRow(
                    "the log leaves out %s, whose default is not known. Set binlog_row_image=FULL, pass over this transaction with skipTransaction, and backfill the table"
                            .formatted(table().columns
                                    .get(row.present().nextClearBit(0))
                                    .name()));
        }
        if (table().isSequence()) {
            pending.flush();
            table().writer.empty(true, micros);
        }
        pending.add(pending.hasKey() ? effect : Effect.INSERT, row, micros);
    }

    void delete(Row before, long micros, boolean lenient) {
        if (isFoldable(before)) {
            pending.add(lenient ? Effect.DELETE_IF_PRESENT : Effect.DELETE, before, micros);
        } else {
            pending.flush();
            List<Edit> edits = List.of(new Edit(before, micros));
            table().writer.delete(matchOf(before), edits, lenient ? TargetConnection.ANY : RowSender.expecting(edits));
        }
    }

    void update(Row before, Row logged, long micros, boolean lenient, boolean mayHoldEdits) {
        Row after = mayHoldEdits ? withWholeJson(before, logged, lenient).orElse(null) : logged;
        if (after == null) {
            return;
        }
        if (pending.hasKey() && isFoldable(before) && !movesKey(before, after)) {
            Effect effect = !lenient ? Effect.UPDATE : after.isComplete() ? Effect.UPSERT : Effect.UPDATE_IF_PRESENT;
            pending.add(effect, after, micros);
        } else if (mapping.keepsDeleted() && movesKey(before, after)) {
            // The old key ends as deleted, and the new one begins.
            (after.isComplete() ? Optional.of(after) : stored(before, lenient).map(old -> old.overlaidBy(after)))
                    .ifPresent(whole -> replace(before, whole, micros, lenient));
        } else if (table().plain && after.isComplete()) {
            replace(before, after, micros, lenient);
        } else {
            updateInPlace(new Edit(before, after, micros, 1), lenient);
        }
    }

    boolean movesKey(Row before, Row after) {
        for (int column : table().key) {
            if (after.has(column) && !after.hasSameCell(column, before)) {
                return true;
            }
        }
        return false;
    }

    /** The row as the target has it, in the source's order of columns. */
    Optional<Row> stored(Row before, boolean lenient) {
        String all =
                table().columns.stream().map(column -> "t." + column.quoted()).collect(joining(", "));
        return select(before, all, lenient).map(Row::of);
    }

    private void replace(Row before, Row after, long micros, boolean lenient) {
        delete(before, micros, lenient);
        insert(after, micros, lenient);
    }

    private void updateInPlace(Edit edit, boolean lenient) {
        pending.flush();
        Row after = edit.values();
        if (lenient && movesKey(edit.match(), after) && isFoldable(after)) {
            table().writer.delete(table().byKey, List.of(new Edit(after, edit.micros())), TargetConnection.ANY);
        }
        var unchanged = new BitSet();
        after.present().stream().forEach(i -> unchanged.set(i, after.hasSameCell(i, edit.match())));
        var found = new AtomicLong();
        table().writer.update(matchOf(edit.match()), List.of(edit), unchanged, found::set);
        pending.flush();
        check(edit, found.get(), lenient);
        if (found.get() == 0 && after.isComplete()) {
            insert(after, edit.micros(), true);
        }
    }

    /** With a MINIMAL image, a partial JSON update can only be applied to the document that the target has. */
    private Optional<Row> withWholeJson(Row before, Row after, boolean lenient) {
        Row whole = after;
        for (int i = 0; i < after.columns(); i++) {
            if (after.hasEdits(i)) {
                String edited =
                        JsonUpdates.sql("t." + table().columns.get(i).quoted(), after.cell(i), table().fitter(i));
                Optional<List<@Nullable String>> document = select(before, edited, lenient);
                if (document.isEmpty()) {
                    return Optional.empty();
                }
                whole = whole.with(i, document.get().getFirst());
            }
        }
        return Optional.of(whole);
    }

    private Optional<List<@Nullable String>> select(Row before, String results, boolean lenient) {
        pending.flush();
        var edit = new Edit(before, 0);
        List<List<@Nullable String>> rows = table().writer.select(matchOf(before), List.of(edit), _ -> results, "");
        check(edit, rows.size(), lenient);
        return rows.stream().findFirst();
    }

    private boolean isFoldable(Row before) {
        for (int column : table().key) {
            if (!before.has(column)) {
                return false;
            }
        }
        return pending.hasKey() || before.isComplete();
    }

    private Match matchOf(Row before) {
        return pending.hasKey() && isFoldable(before) ? table().byKey : new Match(Match.Kind.VALUES, before.present());
    }

    private static void check(Edit edit, long found, boolean lenient) {
        if (!lenient) {
            RowSender.expecting(List.of(edit)).accept(found);
        }
    }

    private BoundTable table() {
        return pending.table();
    }
}
