package canal.worker.schema;

import canal.worker.binlog.PositionOrder;
import canal.worker.binlog.QueryEvent;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The catalog at every position from which a reader may still resume: a base, and the steps after it.
 *
 * <p>The reader's thread moves through it, and one other thread may {@link #persist} it. They share a lock, which is
 * never held while chunks are encoded or stored.
 */
public final class SchemaHistory {
    /** A smaller base than this is still not rewritten more often than once in so many edits. */
    private static final int MIN_EDITS_TO_FOLD = 500;

    /** Past this many edits that only a rewind could need, the older half is discarded. */
    private static final int MAX_EDITS_FOR_REWINDS = 20_000;

    private final Object lock = new Object();
    private final HistoryChunkIndex chunkIndex;
    private final List<HistoryStep> steps;
    private HistoryBase base;
    private volatile SchemaCatalog current;
    /** How many of the steps the current catalog includes. The others lie ahead of the reader. */
    private int passed;

    private boolean unsaved;

    /** The furthest position at which the reader has met DDL, or something that it has learnt. */
    private volatile @Nullable PositionOrder lastChange;

    private SchemaHistory(HistoryBase base, List<HistoryStep> steps, HistoryChunkIndex chunkIndex) {
        this.base = base;
        this.steps = new ArrayList<>(steps);
        this.chunkIndex = chunkIndex;
        this.current = base.catalog();
        this.unsaved = chunkIndex.names().isEmpty();
    }

    public static SchemaHistory first(SchemaCatalog catalog, PositionOrder at) {
        return new SchemaHistory(new HistoryBase(catalog, at), List.of(), new HistoryChunkIndex());
    }

    /**
     * Reads what {@link #persist} named. The result stands at its earliest position until told to {@link #seek}.
     *
     * @throws Problem if the chunks are damaged, or were written by a later version
     */
    public static SchemaHistory restore(List<String> chunkNames, Function<String, byte[]> chunks) {
        var chunkIndex = new HistoryChunkIndex();
        HistoryBase base = chunkIndex.load(chunkNames, chunks);
        return new SchemaHistory(base, chunkIndex.steps(), chunkIndex);
    }

    public SchemaCatalog current() {
        return current;
    }

    /** A copy for the same log under another timeline's number. It has not been stored. */
    public SchemaHistory renumbered(int timeline) {
        UnaryOperator<PositionOrder> renumber = at -> new PositionOrder(timeline, at.file(), at.offset());
        synchronized (lock) {
            return new SchemaHistory(
                    new HistoryBase(base.catalog(), renumber.apply(base.from())),
                    steps.stream()
                            .map(step -> new HistoryStep(renumber.apply(step.at()), step.learnt(), step.edits()))
                            .toList(),
                    new HistoryChunkIndex());
        }
    }

    /** Whether the reader has met anything that concerns the history at or after that offset of a file of its log. */
    public boolean hasChangedSince(long file, long offset) {
        PositionOrder last = lastChange;
        return last != null && last.compareTo(new PositionOrder(last.timeline(), file, offset)) >= 0;
    }

    public boolean reachesBackTo(PositionOrder position) {
        synchronized (lock) {
            return position.compareTo(base.from()) >= 0;
        }
    }

    /** Leaves the history at that position, as {@link #seek} does. */
    public SchemaCatalog catalogAt(PositionOrder position) {
        seek(position);
        return current;
    }

    /** The catalog for a reader that resumes at this position, or the earliest. Any thread may ask, and nothing moves. */
    public SchemaCatalog peek(PositionOrder position) {
        synchronized (lock) {
            return base.catalog()
                    .with(steps.stream()
                            .takeWhile(step -> step.holdsAt(position))
                            .flatMap(step -> step.edits().stream())
                            .toList());
        }
    }

    /**
     * Makes the current catalog the one for a reader that resumes at this position, which may lie behind or ahead.
     *
     * @throws Problem if the history does not reach back so far
     */
    public void seek(PositionOrder position) {
        synchronized (lock) {
            if (!reachesBackTo(position)) {
                throw new Problem(
                        Reason.SCHEMA_UNKNOWN,
                        "Cannot resume at offset %d of binlog file %d: the schema history begins at offset %d of file %d. "
                                        .formatted(
                                                position.offset(),
                                                position.file(),
                                                base.from().offset(),
                                                base.from().file())
                                + "Restore a checkpoint together with its chunks, or start the destination afresh.");
            }
            var edits = new ArrayList<CatalogEdit>();
            for (passed = 0; passed < steps.size() && steps.get(passed).holdsAt(position); passed++) {
                edits.addAll(steps.get(passed).edits());
            }
            current = base.catalog().with(edits);
        }
    }

    /** Says that the reader has come to this position, which brings back what was learnt up to there. */
    public void advanceTo(PositionOrder position) {
        synchronized (lock) {
            while (passed < steps.size() && steps.get(passed).holdsAt(position)) {
                pass();
            }
        }
    }

    /** Follows the statement that starts at this position. Any statement may be given, and none makes it throw. */
    public void apply(PositionOrder at, QueryEvent event) {
        if (!SchemaCatalog.mayChangeSchema(event)) {
            return;
        }
        advanceTo(at);
        take(new HistoryStep(at, false, current.editsBy(event)));
    }

    /** Notes that the rows at this position have shown a presumed shadow to be a user's table. */
    public void release(PositionOrder at, TableName table) {
        advanceTo(at);
        take(new HistoryStep(at, false, current.editsReleasing(table)));
    }

    private void take(HistoryStep step) {
        PositionOrder at = step.at();
        synchronized (lock) {
            if (passed < steps.size() && steps.get(passed).equals(step)) {
                pass();
                return;
            }
            // The statement was applied before with another result. A definition learnt since then can cause that.
            if (passed < steps.size() && steps.get(passed).at().equals(at)) {
                steps.remove(passed);
                unsaved = true;
            }
            insert(step);
        }
    }

    /** Records a recovered definition, which holds from this position on, also for a reader that resumes at it. */
    public void learn(PositionOrder at, TableDefinition definition) {
        learn(at, catalog -> catalog.editsFor(definition));
    }

    /** Fills in these tables' nullability, defaults and key order, from a catalog that holds at this position. */
    public void learnColumnDetails(PositionOrder at, List<TableName> tables, SchemaCatalog proven) {
        learn(at, catalog -> catalog.editsCompletingColumns(tables, proven));
    }

    /** Replaces a {@link ProvisionalCatalog} from this position on. */
    public void settle(PositionOrder at, ProvisionalCatalog.Search search, boolean trusted) {
        learn(at, catalog -> ProvisionalCatalog.editsSettling(catalog, search, trusted));
    }

    /** Completes the foreign keys that lack a parent, from a catalog that holds at this position. */
    public void learnForeignKeys(PositionOrder at, SchemaCatalog proven) {
        learn(at, catalog -> catalog.editsCompletingKeys(proven));
    }

    /**
     * Records that rules match these columns of these tables.
     *
     * @param later the current catalog, or one that the log leads to, in which a rule's names are found
     */
    public void learnMatches(PositionOrder at, Map<String, Set<String>> columns, SchemaCatalog later) {
        learn(at, catalog -> catalog.editsMatching(columns, later));
    }

    private void learn(PositionOrder at, Function<SchemaCatalog, List<CatalogEdit>> edits) {
        advanceTo(at);
        synchronized (lock) {
            boolean behind = passed > 0 && steps.get(passed - 1).at().compareTo(at) > 0;
            insert(new HistoryStep(behind ? steps.get(passed - 1).at() : at, true, edits.apply(current)));
        }
    }

    /**
     * Stores what has changed, and gives the names of all chunks that a checkpoint must list, in order.
     *
     * @param oldestNeeded no reader will resume before it
     * @param oldestWanted a user may ask to go back so far
     * @param put stores a chunk and names it; if it throws, the next call makes up for this one
     */
    public List<String> persist(PositionOrder oldestNeeded, PositionOrder oldestWanted, Function<byte[], String> put) {
        HistoryBase savedBase;
        List<HistoryStep> savedSteps;
        synchronized (lock) {
            if (!unsaved && chunkIndex.isComplete()) {
                return chunkIndex.names();
            }
            foldIfDue(oldestNeeded, oldestWanted);
            savedBase = base;
            savedSteps = List.copyOf(steps);
            unsaved = false;
        }
        chunkIndex.store(savedBase, savedSteps, put);
        return chunkIndex.names();
    }

    /** Due when the old steps outweigh half the base, so that rewriting it costs a bounded amount per edit. */
    private void foldIfDue(PositionOrder oldestNeeded, PositionOrder oldestWanted) {
        int unneeded = countBefore(oldestNeeded);
        int count = Math.min(unneeded, countBefore(oldestWanted));
        if (HistoryStep.weight(steps.subList(count, unneeded)) > MAX_EDITS_FOR_REWINDS) {
            count = (count + unneeded + 1) / 2;
        }
        List<HistoryStep> old = steps.subList(0, count);
        if (HistoryStep.weight(old)
                < Math.max(MIN_EDITS_TO_FOLD, base.catalog().entries().size() / 2)) {
            return;
        }
        PositionOrder last = old.getLast().at();
        base = new HistoryBase(
                base.catalog()
                        .with(old.stream()
                                .flatMap(step -> step.edits().stream())
                                .toList()),
                new PositionOrder(last.timeline(), last.file(), last.offset() + 1));
        old.clear();
        passed -= count;
    }

    private int countBefore(PositionOrder position) {
        int count = 0;
        while (count < passed && steps.get(count).at().compareTo(position) < 0) {
            count++;
        }
        return count;
    }

    private void insert(HistoryStep step) {
        noteChange(step.at());
        if (!step.edits().isEmpty()) {
            steps.add(passed, step);
            unsaved = true;
            pass();
        }
    }

    private void noteChange(PositionOrder at) {
        PositionOrder last = lastChange;
        lastChange = last == null || at.compareTo(last) > 0 ? at : last;
    }

    private void pass() {
        noteChange(steps.get(passed).at());
        current = current.with(steps.get(passed++).edits());
    }
}
