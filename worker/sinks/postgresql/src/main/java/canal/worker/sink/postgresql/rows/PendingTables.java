package canal.worker.sink.postgresql.rows;

import canal.worker.bytes.ArrayPool;
import canal.worker.change.CascadePlan;
import canal.worker.row.RowOperation;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.cascade.CascadeTarget;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.TableShape;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTable;
import canal.worker.sink.postgresql.server.TargetTables;
import canal.worker.sink.shard.MergedTables;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds back the rows of all tables in a {@link RowGroup}, until the target must be read or the group is taken. */
public final class PendingTables {
    /** Its hash comes from the encoder, which has worked it out once for all events. */
    private static final class Shape {
        private final int hash;
        private final byte[] bytes;
        private final int start;
        private final int end;
        private final String source;

        Shape(int hash, byte[] bytes, int start, int end, String source) {
            this.hash = hash + source.hashCode();
            this.source = source;
            this.bytes = bytes;
            this.start = start;
            this.end = end;
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Shape shape
                    && Arrays.equals(bytes, start, end, shape.bytes, shape.start, shape.end)
                    && source.equals(shape.source);
        }
    }

    private record Known(int number, PendingRows rows) {}

    private final TargetConnection target;
    private final TargetTables tables;
    private final Mapping mapping;
    private final @Nullable MergedTables merged;
    private final long maxBytes;
    private final Runnable takeConnection;
    private final ArrayPool pool = RowPages.newPool();
    private final Map<Shape, Known> byShape = new HashMap<>();

    /** For each of the target's tables, the run that further rows may join. */
    private final Map<QualifiedName, FoldedRows> open = new HashMap<>();

    private final Set<QualifiedName> touched = new HashSet<>();
    private RowGroup group = new RowGroup(pool);
    private @Nullable FoldedRows lastUsed;
    private @Nullable QualifiedName lastOrdered;
    private @Nullable RowOperation lastOperation;
    private int origin;

    /**
     * @param maxBytes a group that grows to this is sent, though its transaction goes on
     * @param takeConnection runs before each use of the connection. It must see to it that all earlier groups are
     *     committed, and that a transaction is open
     */
    public PendingTables(
            TargetConnection target,
            TargetTables tables,
            Mapping mapping,
            @Nullable MergedTables merged,
            long maxBytes,
            Runnable takeConnection) {
        this.merged = merged;
        this.target = target;
        this.tables = tables;
        this.mapping = mapping;
        this.maxBytes = maxBytes;
        this.takeConnection = takeConnection;
    }

    /** The target as a cascade sees it. In a merged table that is only the rows of its own shard. */
    CascadeTarget<String> confine(CascadePlan plan, CascadeTarget<String> all, Consumer<String> onDeadEnd) {
        return merged == null ? all : merged.confine(plan, all, text -> text, onDeadEnd);
    }

    /** The memory that the waiting rows take. */
    public long bytes() {
        return group.bytes();
    }

    /** Gives the waiting rows to the caller, who sends and frees them. */
    public RowGroup take() {
        RowGroup taken = group;
        open.values().forEach(run -> run.table.lastRunSize = run.size());
        open.clear();
        lastUsed = null;
        group = new RowGroup(pool);
        return taken;
    }

    /** Sends all that waits, and waits for the answers. */
    public void flush() {
        takeConnection.run();
        RowGroup taken = take();
        taken.sendExcept(new RowGroup.Independent(), target);
        taken.checkTables(target);
        target.send();
        taken.free();
    }

    /** Leaves the pages that no group uses to the garbage collector, all but one. A huge row may need their room. */
    public void shrink() {
        byte[] page = pool.take();
        pool.clear();
        pool.giveBack(page);
    }

    /** How many tables have had rows since {@link #endTransaction}. */
    public int touched() {
        return touched.size();
    }

    public void endTransaction() {
        touched.clear();
    }

    /** When the target's tables may have changed. It drops any rows that wait. */
    public void forget() {
        discard();
        tables.forget();
        byShape.clear();
    }

    void discard() {
        take().free();
    }

    /** Where the event's rows wait. That table is created if it is missing. */
    PendingRows of(EncodedRows event, String source) {
        Known known = byShape.get(new Shape(event.shapeHash(), event.bytes, event.shapeStart, event.shapeEnd, source));
        if (known == null) {
            known = bind(event, source);
        }
        BoundTable table = known.rows().table();
        origin = known.number();
        if (table.ordered) {
            QualifiedName name = table.target.name();
            if (lastOrdered != null && (!lastOrdered.equals(name) || lastOperation != event.operation())) {
                close(lastOrdered);
            }
            lastOrdered = name;
            lastOperation = event.operation();
        }
        return known.rows();
    }

    private Known bind(EncodedRows event, String source) {
        takeConnection.run();
        TableShape shape = merged == null ? shapeOf(event) : shapeOf(event).in(merged, source);
        TargetTable found = tables.findOrCreate(shape);
        var known = new Known(
                byShape.size(), new PendingRows(new BoundTable(shape, found, target, mapping), this, mapping));
        tables.filled().mark(found.name());
        touched.add(found.name());
        // A copy, since the batch's bytes are used again.
        byte[] copy = Arrays.copyOfRange(event.bytes, event.shapeStart, event.shapeEnd);
        byShape.put(new Shape(event.shapeHash(), copy, 0, copy.length, source), known);
        return known;
    }

    static TableShape shapeOf(EncodedRows event) {
        return TableShape.fromBytes(event.bytes, event.shapeStart);
    }

    /** Tells apart the source's tables, of which several may feed one. It is that of the last event. */
    int origin() {
        return origin;
    }

    /** The run that this table's next row may join. */
    FoldedRows openRows(BoundTable table) {
        FoldedRows run = lastUsed;
        if (run == null || !run.table.isFedLike(table)) {
            run = open.get(table.target.name());
            run = run != null && !run.unread && run.table.isFedLike(table) ? run : nextRows(table);
            lastUsed = run;
        }
        return run;
    }

    /** The run that unread lines may join. Null if the table has folded rows, with which they should be folded too. */
    @Nullable
    FoldedRows openUnread(BoundTable table, Effect effect, boolean mayBegin) {
        FoldedRows run = open.get(table.target.name());
        if (run == null) {
            return mayBegin ? begin(table, 0, true) : null;
        }
        return run.unread && run.origin(0) == origin && run.effect(0) == effect ? run : null;
    }

    /** Begins a run that is sent after the table's earlier ones. */
    FoldedRows nextRows(BoundTable table) {
        FoldedRows run = begin(table, table.lastRunSize + table.lastRunSize / 8, false);
        table.lastRunSize = 0;
        lastUsed = run;
        return run;
    }

    private FoldedRows begin(BoundTable table, int expected, boolean unread) {
        FoldedRows run = group.begin(table, expected, unread);
        open.put(table.target.name(), run);
        touched.add(table.target.name());
        return run;
    }

    void onAdded(int length) {
        group.onAdded(length);
    }

    /** After each change of a row. */
    void limitMemory() {
        if (group.bytes() >= maxBytes || group.borrows()) {
            flush();
        }
    }

    /** Before and after a table's own writer is used. */
    void flush(BoundTable table) {
        group.touch(table);
        touched.add(table.target.name());
        flush();
    }

    /** Before a table is read or changed by other means. */
    void flush(QualifiedName name) {
        takeConnection.run();
        group.sendEarly(table -> table.ordered || table.target.name().equals(name), target);
        close(name);
        if (lastOrdered != null) {
            close(lastOrdered);
        }
    }

    private void close(QualifiedName table) {
        open.remove(table);
        lastUsed = null;
    }
}
