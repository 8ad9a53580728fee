package canal.worker.sink.postgresql.rows;

import static java.util.stream.Collectors.joining;

import canal.worker.binlog.BinlogPosition;
import canal.worker.mysql.Endpoint;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.RowOperation;
import canal.worker.schema.TableName;
import canal.worker.sink.LetterDraft;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TableShape;
import canal.worker.sink.postgresql.server.BookmarkRow;
import canal.worker.sink.postgresql.server.LetterTable;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTables;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies events, each row followed by its cascades. It cannot be used after a failure. */
public final class RowApplier {
    /**
     * What the destination's spec says of rows.
     *
     * @param sources every source and standby
     * @param allowUnloggedCascades whether the part of a cascade that cannot be followed is left out
     * @param allChanges false if some operation is not delivered, so that the target may rightly differ from the source
     */
    public record Policy(List<Endpoint> sources, boolean allowUnloggedCascades, boolean allChanges) {}

    /**
     * Where an event is in its batch.
     *
     * @param rowByRow whether each row is sent by itself, so that a refusal names the very row
     */
    public record Place(SinkBatch batch, int index, boolean rowByRow) {
        BinlogPosition position() {
            return batch.position(index);
        }
    }

    /** The images of one row, as the encoder wrote them. An insert's or a delete's are the same. */
    private record Images(Row first, Row last) {}

    private final TargetConnection target;
    private final Mapping mapping;
    private final Policy policy;
    private final SinkTerm term;
    private final @Nullable LetterTable letters;
    private final PendingTables pending;
    private final SourceQueries source;
    private final CascadeRunner cascades;

    public RowApplier(
            TargetConnection target,
            TargetTables tables,
            PendingTables pending,
            Mapping mapping,
            Policy policy,
            SinkTerm term,
            BookmarkRow bookmark,
            @Nullable LetterTable letters) {
        this.target = target;
        this.mapping = mapping;
        this.policy = policy;
        this.term = term;
        this.letters = letters;
        this.pending = pending;
        this.source = new SourceQueries(policy.sources());
        this.cascades =
                new CascadeRunner(target, tables, pending, mapping, bookmark, source, policy.allowUnloggedCascades());
    }

    /** Unless it goes row by row, some rows may be left with the {@link PendingTables}, and a {@link Refusal} may be of any so far. */
    public void add(EncodedRows event, Place place) {
        int number = 0;
        Images images = null;
        RowChanges changes = null;
        try {
            changes = event.has(EncodedRows.UNCAPTURED)
                    ? null
                    : new RowChanges(pending.of(event, place.batch().source(place.index())), mapping);
            boolean lenient = changes != null && isLenient(event, changes);
            if (changes != null
                    && event.operation() == RowOperation.INSERT
                    && !place.rowByRow()
                    && changes.pending().offerUnread(effectOfInserts(event, lenient), event)) {
                pending.limitMemory();
                return;
            }
            while (event.hasLines() || event.parents().hasRemaining()) {
                number++;
                images = changes == null ? null : read(event, changes.pending().table());
                row(event, changes, images, lenient, place);
            }
        } catch (Refusal refusal) {
            if (!place.rowByRow()) {
                throw refusal;
            }
            if (changes != null && images != null) {
                term.addFailureDetail("The row has the key (%s). %s"
                        .formatted(keyOf(images.first(), changes.pending().table()), refusal.detail()));
            }
            throw notApplied(refusal, event, number, place.position().toString());
        }
    }

    /** Closes any connection to the source. */
    public void rest() {
        source.close();
    }

    private boolean isLenient(EncodedRows event, RowChanges changes) {
        return event.has(EncodedRows.IN_DOUBT)
                || !policy.allChanges()
                || (letters != null
                        && event.operation() != RowOperation.INSERT
                        && (event.operation() == RowOperation.DELETE
                                || letters.concerns(
                                        changes.pending().table().shape.source())));
    }

    private static Effect effectOfInserts(EncodedRows event, boolean lenient) {
        return !lenient ? Effect.INSERT : event.has(EncodedRows.SNAPSHOT) ? Effect.COPY : Effect.UPSERT;
    }

    private static Images read(EncodedRows event, BoundTable table) {
        Row first = event.nextLine(table.width);
        return new Images(first, event.operation() == RowOperation.UPDATE ? event.nextLine(table.width) : first);
    }

    private void row(
            EncodedRows event, @Nullable RowChanges changes, @Nullable Images images, boolean lenient, Place place) {
        // The parent's old values may have to be read from the target, so this comes first.
        Runnable cascade = event.cascade().hasRemaining()
                ? cascades.prepare(
                        event, changes, identity(event, changes, images).orElse(null), place.position())
                : null;
        if (changes != null && images != null) {
            if (!place.rowByRow()) {
                change(event, changes, images, lenient);
                pending.limitMemory();
            } else if (letters == null) {
                changeAtOnce(event, changes, images, lenient);
            } else {
                changeOrSetAside(event, changes, images, lenient, letters, place);
            }
        }
        if (cascade != null) {
            if (letters != null) {
                letters.onCascade(cascades.planOf(event));
            }
            cascade.run();
            if (place.rowByRow()) {
                pending.flush();
            }
        }
    }

    private void change(EncodedRows event, RowChanges changes, Images images, boolean lenient) {
        BoundTable table = changes.pending().table();
        Row first = table.fit(images.first(), event);
        switch (event.operation()) {
            case INSERT -> changes.insert(first, event.micros(), effectOfInserts(event, lenient));
            case DELETE -> changes.delete(first, event.micros(), lenient);
            case UPDATE ->
                changes.update(
                        first, table.fit(images.last(), event), event.micros(), lenient, event.has(EncodedRows.EDITS));
        }
    }

    private void changeAtOnce(EncodedRows event, RowChanges changes, Images images, boolean lenient) {
        change(event, changes, images, lenient);
        changes.pending().flush();
    }

    /** A retry reads a row from the source, so it can mend anything but a delete. */
    private void changeOrSetAside(
            EncodedRows event,
            RowChanges changes,
            Images images,
            boolean lenient,
            LetterTable letterTable,
            Place place) {
        LetterDraft draft = LetterDraft.read(event.drafts());
        pending.flush();
        Refusal refusal = target.attempt(() -> changeAtOnce(event, changes, images, lenient))
                .orElse(null);
        if (refusal == null) {
            return;
        }
        pending.discard();
        Optional<Row> old = identity(event, changes, images);
        if (event.operation() == RowOperation.DELETE && old.isEmpty()) {
            // A row that the target cannot even be asked for is not there.
            return;
        }
        if (!refusal.isAboutRow() || event.operation() == RowOperation.DELETE) {
            throw refusal;
        }
        if (event.operation() == RowOperation.UPDATE && old.isPresent() && losesTrack(changes, images, old.get())) {
            changes.delete(old.get(), event.micros(), true);
            changes.pending().flush();
        }
        letterTable.add(place.batch(), place.index(), draft, (refusal.why() + ". " + refusal.detail()).strip());
    }

    /** Whether later changes and cascades would miss the old version after this update. A retry deletes nothing. */
    private boolean losesTrack(RowChanges changes, Images images, Row identity) {
        if (changes.movesKey(images.first(), images.last())) {
            return true;
        }
        TableShape shape = changes.pending().table().shape;
        List<Integer> referring = source.referringColumns(shape.source()).stream()
                .map(shape::indexOf)
                .filter(column -> column >= 0 && images.last().has(column))
                .toList();
        return !referring.isEmpty()
                && changes.stored(identity, true)
                        .filter(stored ->
                                referring.stream().anyMatch(column -> !stored.hasSameCell(column, images.last())))
                        .isPresent();
    }

    /** What the row is found by. Empty if the target has no such table, or cannot hold those values. */
    private static Optional<Row> identity(EncodedRows event, @Nullable RowChanges changes, @Nullable Images images) {
        try {
            return changes == null || images == null
                    ? Optional.empty()
                    : Optional.of(changes.pending().table().fit(images.first(), event));
        } catch (Refusal _) {
            return Optional.empty();
        }
    }

    private static String keyOf(Row row, BoundTable table) {
        return table.shape.key().stream()
                .map(i -> table.columns.get(i).name() + "=" + row.value(i))
                .collect(joining(", "));
    }

    /** A status holds no row's values, so it names the row by its place in the log. */
    private Problem notApplied(Refusal refusal, EncodedRows event, int number, String transaction) {
        TableName table = PendingTables.shapeOf(event).source();
        String what = switch (event.operation()) {
            case INSERT -> "insert into";
            case UPDATE -> "update of";
            case DELETE -> "delete from";
        };
        String where = event.has(EncodedRows.SNAPSHOT)
                ? "a copied row"
                : "row %d of the event at offset %d, in the transaction at %s"
                        .formatted(Math.max(number, 1), event.offset(), transaction);
        boolean differs =
                refusal.why().equals(RowSender.NO_SUCH_ROW) || refusal.why().contains("23505");
        return new Problem(
                Reason.CHANGE_NOT_APPLIED,
                "The %s %s%s cannot be applied to %s: %s. It is %s%s. Put that right, and the stream goes on.%s"
                        .formatted(
                                what,
                                Sql.shown(mapping.names().table(table)),
                                event.cascade().hasRemaining() ? ", or its cascade," : "",
                                target,
                                refusal.why(),
                                where,
                                number > 0 ? ", and the worker's log has its key" : "",
                                differs
                                        ? " Or add a backfill of %s to spec.operations, which repairs the table. If the target has rows there that the source lacks, empty that table first."
                                                .formatted(table)
                                        : ""));
    }
}
