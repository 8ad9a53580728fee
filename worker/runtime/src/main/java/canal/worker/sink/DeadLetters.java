package canal.worker.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.binlog.Cursor;
import canal.worker.buffer.EncodedChange;
import canal.worker.buffer.WaitingLetters;
import canal.worker.change.CascadePlan;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.RowOperation;
import canal.worker.schema.TableName;
import canal.worker.snapshot.ChosenRows;
import com.google.common.base.Ascii;
import com.google.common.collect.Comparators;
import com.google.common.hash.Hashing;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes and counts the dead letters of one connection, on one thread.
 *
 * <p>A letter is in the checkpoint before the target or the cursor passes its row. So a crash can never make a retry
 * miss a row. A retry reads rows from the source and not from the letters, so it never brings back an older version.
 */
public final class DeadLetters {
    private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);
    private static final Comparator<Iterable<Long>> BY_PLACE =
            Comparators.lexicographical(Comparator.<Long>naturalOrder());
    private static final int MAX_REASON = 500;
    private static final int ID_CHARACTERS = 32;

    /** Where a place has its cursor's step, which is 0 unless the row is a snapshot's. */
    private static final int STEP = 4;

    /** Each takes room in the checkpoint. */
    private static final int MAX_TABLES = 1024;

    private final SinkTerm term;
    private final int limit;

    // Since the last store.
    private final List<WaitingLetters.Table> rows = new ArrayList<>();
    private final Map<String, List<Long>> places = new HashMap<>();
    private final Set<TableName> tables = new HashSet<>();
    private int added;

    /** @param limit how many may wait */
    public DeadLetters(SinkTerm term, int limit) {
        this.term = term;
        this.limit = limit;
    }

    /**
     * Makes the letter for a row that the target has refused. Call it in stream order, and {@link #store} afterwards.
     *
     * @param index of the row's change in the batch
     * @param draft read from that change's bytes
     * @param reason only the letter gets it, so it may hold values
     * @throws Problem if too many letters are waiting
     */
    public DeadLetter refuse(SinkBatch batch, int index, LetterDraft draft, String reason) {
        LetterDraft.Content row = draft.content();
        EncodedChange change = batch.change(index);
        String source = batch.source(index);
        List<Long> place = placeOf(change.after(), draft.arrayOffset() - change.offset());
        WaitingLetters stored = term.letters();
        List<Long> last = places.getOrDefault(source, stored.counted().getOrDefault(source, List.of()));
        // A snapshot's rows have other places each time that they are read.
        boolean byKey = row.snapshot() && !row.rows().keys().isEmpty();
        boolean readAgain = byKey && !last.isEmpty() && last.get(STEP) != 0 && isOpen(row, stored);
        if (BY_PLACE.compare(place, last) > 0 && !readAgain) {
            requireRoom(row.table(), stored);
            places.put(source, place);
            added++;
        }
        add(row.table(), row.rows());
        Object identity =
                byKey ? List.of(stored.round(), row.table(), row.rows().keys()) : place;
        return new DeadLetter(
                idOf(source, identity),
                term.streamId(),
                stored.round(),
                source,
                row.table(),
                row.operation(),
                row.snapshot(),
                row.key(),
                row.row(),
                row.omitted(),
                Ascii.truncate(reason, MAX_REASON, "..."),
                row.position(),
                row.time());
    }

    /**
     * Makes the letter for a refused write that belongs to no change of a batch, such as a document that is built again.
     * The next retry reads the whole table. Call {@link #store} afterwards.
     *
     * @param identity tells the write from others to that table
     * @param key as {@link DeadLetter#key}, and so is {@code row}
     * @throws Problem if too many letters are waiting
     */
    public DeadLetter refuseStored(TableName table, String identity, String key, @Nullable String row, String reason) {
        WaitingLetters stored = term.letters();
        requireRoom(table, stored);
        added++;
        add(table, ChosenRows.ALL);
        return new DeadLetter(
                idOf("", List.of(stored.round(), table, identity)),
                term.streamId(),
                stored.round(),
                "",
                table,
                RowOperation.UPDATE,
                false,
                key,
                row,
                List.of(),
                Ascii.truncate(reason, MAX_REASON, "..."),
                "",
                Instant.now().truncatedTo(ChronoUnit.SECONDS));
    }

    /** Has the next retry read all of a table, whose rows a refused change has left outdated. {@link #store} stores that. */
    public void alsoRetry(TableName table) {
        add(table, ChosenRows.ALL);
    }

    /** As {@link #alsoRetry}, for a table that may hold rows which the source has deleted. The retry empties it first. */
    public void alsoRefill(TableName table) {
        add(table, ChosenRows.REFILL);
    }

    /**
     * A cascade cannot be followed through a row that the target lacks. So if it may pass a table that has letters, the
     * next retry refills the tables below that one.
     */
    public void onCascade(CascadePlan cascade) {
        var below = new ArrayDeque<CascadePlan.Link>();
        cascade.links().stream()
                .filter(link -> concern(link.child()))
                .forEach(link -> below.addAll(cascade.from(link.child())));
        var seen = new HashSet<TableName>();
        while (!below.isEmpty()) {
            CascadePlan.Link link = below.remove();
            if (seen.add(link.child())) {
                below.addAll(cascade.from(link.child()));
                var refill = new WaitingLetters.Table(
                        link.child().schema(), link.child().table(), ChosenRows.REFILL);
                if (link.captured() && !term.letters().open().tables().contains(refill) && !rows.contains(refill)) {
                    alsoRefill(link.child());
                }
            }
        }
    }

    /** Whether the target may lack rows of this table of the source's, or hold older versions of them. */
    public boolean concern(TableName table) {
        return tables.contains(table) || term.letters().concern(table);
    }

    /**
     * Waits until the letters so far are in the stored checkpoint. Call it before the commit that passes their rows, or
     * before their batch is confirmed. With no new letters it returns at once.
     */
    public void store() throws InterruptedException {
        if (rows.isEmpty()) {
            return;
        }
        try {
            term.changeLetters(letters -> letters.plus(added, rows, places)).get();
        } catch (ExecutionException e) {
            throw Problem.of(e);
        }
        if (added > 0) {
            LOG.warn(
                    "New dead letters: {}, the last for a row of {}. Waiting: {}",
                    added,
                    rows.getLast().name(),
                    term.letters().count());
        }
        rows.clear();
        tables.clear();
        places.clear();
        added = 0;
    }

    private void add(TableName table, ChosenRows chosen) {
        rows.add(new WaitingLetters.Table(table.schema(), table.table(), chosen));
        tables.add(table);
    }

    private String idOf(String source, Object identity) {
        return Hashing.sha256()
                .hashString(term.streamId() + " " + source + " " + identity, UTF_8)
                .toString()
                .substring(0, ID_CHARACTERS);
    }

    private void requireRoom(TableName table, WaitingLetters stored) {
        boolean tooManyTables = stored.open().tables().size() >= MAX_TABLES && !stored.concern(table);
        if (stored.open().count() + added >= limit || tooManyTables) {
            throw new Problem(
                    Reason.TOO_MANY_DEAD_LETTERS,
                    "A row of %s is refused, and %s. The letters say why. Put the cause right and add retryDeadLetters to spec.operations%s."
                            .formatted(
                                    table,
                                    tooManyTables
                                            ? MAX_TABLES + " tables have dead letters already"
                                            : "it would pass deadLetters.limit, which is " + limit,
                                    tooManyTables ? "" : ", or raise the limit"));
        }
    }

    private static boolean isOpen(LetterDraft.Content row, WaitingLetters stored) {
        return stored.open().tables().stream()
                .anyMatch(table -> table.name().equals(row.table())
                        && table.rows().keys().containsAll(row.rows().keys()));
    }

    /** In the order of cursors, and then of the rows in one change. */
    private static List<Long> placeOf(Cursor after, long offsetInChange) {
        return List.of(
                (long) after.position().file().timeline().number(),
                after.position().file().number(),
                after.position().offset(),
                after.skip(),
                after.step(),
                offsetInChange);
    }
}
