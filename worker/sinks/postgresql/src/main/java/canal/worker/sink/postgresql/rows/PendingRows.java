package canal.worker.sink.postgresql.rows;

import static canal.worker.sink.postgresql.server.TargetConnection.cell;

import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.server.TargetConnection;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One table's changes that have not been sent, folded into one for each row. They are views of a batch's bytes, so they
 * must be sent before the batch is given back.
 */
final class PendingRows {
    static final String NO_SUCH_ROW = "it has no such row";

    /** Each takes a few hundred bytes of heap, however short its row. */
    static final int MAX_ROWS = 20_000;

    /** Folding copies a row, and a larger one is not worth it. */
    private static final int MAX_FOLDED_BYTES = 64 * 1024;

    /** In the order in which they are sent, so that a row makes way before another takes its place. */
    enum Kind {
        DELETE,
        DELETE_IF_PRESENT,
        UPDATE,
        UPDATE_IF_PRESENT,
        UPSERT,
        INSERT
    }

    private record Folded(Kind kind, Edit edit) {}

    private final BoundTable table;
    private final TargetConnection target;
    private final Mapping mapping;
    private final int[] identity;
    private final Match match;

    /** Inserts that go to COPY unread, before all that is folded. */
    private final List<ByteBuffer> blocks = new ArrayList<>();

    private final Map<String, Folded> folded = new LinkedHashMap<>();
    private boolean blocksInDoubt;
    private long blockMicros;

    /** Whether the last rows of a snapshot met some that were there, as the next ones then will. */
    private boolean metRows;

    PendingRows(BoundTable table, TargetConnection target, Mapping mapping) {
        this.table = table;
        this.target = target;
        this.mapping = mapping;
        identity =
                hasKey() ? table.key : IntStream.range(0, table.columns.size()).toArray();
        var all = new BitSet();
        all.set(0, table.columns.size());
        match = hasKey() ? table.byKey : new Match(Match.Kind.VALUES, all);
    }

    BoundTable table() {
        return table;
    }

    boolean hasKey() {
        return table.key.length > 0;
    }

    /** Takes an event's inserts without reading them, if it can. */
    boolean offerBlock(EncodedRows event, boolean inDoubt) {
        boolean hopeful = inDoubt && hasKey();
        boolean possible = hopeful
                ? event.has(EncodedRows.SNAPSHOT) && table.enforcesKey && !metRows
                : folded.isEmpty() && !(hasKey() && mapping.softDeletes());
        if (!possible || !table.takesAsItIs(event) || !table.writer.canCopy() || table.isSequence()) {
            return false;
        }
        if (!folded.isEmpty() || (!blocks.isEmpty() && blocksInDoubt != hopeful)) {
            flush();
        }
        blocks.add(event.lines());
        blocksInDoubt = hopeful;
        blockMicros = event.micros();
        return true;
    }

    /** In a table with a key, the edit's values must leave the key as it is. In one with none, it cannot be an update. */
    void add(Kind kind, Edit edit) {
        String name = edit.match().identity(identity);
        var change = new Folded(kind, edit);
        Folded earlier = folded.putIfAbsent(name, change);
        if (earlier == null) {
            return;
        }
        Folded both = hasKey() ? fold(earlier, change) : foldEqualRows(earlier, change);
        if (both == null) {
            flush();
            folded.put(name, change);
        } else if (both.edit().count() == 0) {
            folded.remove(name);
        } else {
            folded.put(name, both);
        }
    }

    /** Null if the two must be sent one after the other. That includes any pair that the source cannot have logged. */
    private @Nullable Folded fold(Folded first, Folded second) {
        Edit edit = second.edit();
        boolean update = second.kind() == Kind.UPDATE || second.kind() == Kind.UPDATE_IF_PRESENT;
        if (table.ordered
                || mapping.history()
                || !(update || table.plain)
                || first.edit().values().size() + edit.values().size() > MAX_FOLDED_BYTES) {
            return null;
        }
        boolean present = first.kind() == Kind.INSERT || first.kind() == Kind.UPSERT || first.kind() == Kind.UPDATE;
        if (update) {
            Row values = first.edit().values().overlaidBy(edit.values());
            return present || first.kind() == second.kind()
                    ? new Folded(first.kind(), new Edit(first.edit().match(), values, edit.micros(), 1))
                    : null;
        }
        if (second.kind() == Kind.DELETE || second.kind() == Kind.DELETE_IF_PRESENT) {
            return switch (first.kind()) {
                case INSERT -> new Folded(Kind.DELETE, times(edit, 0));
                case UPDATE -> new Folded(Kind.DELETE, edit);
                case UPSERT -> new Folded(Kind.DELETE_IF_PRESENT, edit);
                case DELETE, DELETE_IF_PRESENT, UPDATE_IF_PRESENT -> null;
            };
        }
        return switch (first.kind()) {
            case DELETE -> new Folded(Kind.UPDATE, edit);
            case DELETE_IF_PRESENT -> new Folded(Kind.UPSERT, edit);
            case INSERT, UPSERT, UPDATE -> second.kind() == Kind.UPSERT ? new Folded(first.kind(), edit) : null;
            case UPDATE_IF_PRESENT -> null;
        };
    }

    private @Nullable Folded foldEqualRows(Folded first, Folded second) {
        int count = first.edit().count();
        if (first.kind() == second.kind()) {
            boolean oneTime = !mapping.keepsDeleted()
                    || first.edit().micros() == second.edit().micros();
            return oneTime ? new Folded(first.kind(), times(first.edit(), count + 1)) : null;
        }
        boolean opposite = first.kind() == Kind.INSERT || (first.kind() == Kind.DELETE && second.kind() == Kind.INSERT);
        return opposite && table.plain ? new Folded(first.kind(), times(first.edit(), count - 1)) : null;
    }

    private static Edit times(Edit edit, int count) {
        return new Edit(edit.match(), edit.values(), edit.micros(), count);
    }

    /** @throws Refusal if the target refuses a row, or lacks one that it must have */
    void flush() {
        if (blocks.isEmpty() && folded.isEmpty()) {
            return;
        }
        List<ByteBuffer> lines = List.copyOf(blocks);
        Map<Kind, List<Edit>> edits = new EnumMap<>(Kind.class);
        for (Folded change : folded.values()) {
            edits.computeIfAbsent(change.kind(), _ -> new ArrayList<>()).add(change.edit());
        }
        discard();
        if (!lines.isEmpty()) {
            copy(lines);
        }
        edits.forEach(this::send);
    }

    void discard() {
        blocks.clear();
        folded.clear();
    }

    /** A snapshot's rows are nearly always new, and COPY is much faster than an upsert. So it is tried first. */
    private void copy(List<ByteBuffer> lines) {
        if (!blocksInDoubt) {
            table.writer.copy(lines);
        } else if (target.attempt(() -> table.writer.copy(lines)).isPresent()) {
            for (ByteBuffer block : lines) {
                while (block.hasRemaining()) {
                    add(Kind.UPSERT, new Edit(Row.read(block, table.columns.size()), blockMicros));
                    if (folded.size() >= MAX_ROWS) {
                        flush();
                    }
                }
            }
            flush();
        }
    }

    private void send(Kind kind, List<Edit> edits) {
        switch (kind) {
            case DELETE -> expect(edits, table.writer.delete(match, edits));
            case DELETE_IF_PRESENT -> table.writer.delete(match, edits);
            case UPDATE -> expect(edits, table.writer.update(match, edits, match.columns()));
            case UPDATE_IF_PRESENT -> table.writer.update(match, edits, match.columns());
            case UPSERT -> upsert(edits);
            case INSERT -> insert(edits);
        }
    }

    /** With no ON CONFLICT, which needs a unique index and is no faster. A history gets no version that changes nothing. */
    private void upsert(List<Edit> edits) {
        var present = new BitSet();
        var differing = new BitSet();
        for (List<@Nullable String> row : table.writer.select(
                match, edits, set -> "v.n, " + (mapping.history() ? table.writer.holdsValues(set) : "false"), "")) {
            int index = Integer.parseInt(cell(row, 0));
            present.set(index);
            differing.set(index, cell(row, 1).equals("f"));
        }
        metRows = !present.isEmpty();
        if (!differing.isEmpty()) {
            send(Kind.UPDATE, differing.stream().mapToObj(edits::get).toList());
        }
        present.flip(0, edits.size());
        if (!present.isEmpty()) {
            insert(present.stream().mapToObj(edits::get).toList());
        }
    }

    private void insert(List<Edit> edits) {
        if (hasKey() && mapping.softDeletes()) {
            table.writer.purge(match, edits);
        }
        var run = new ArrayList<Edit>();
        for (Edit edit : edits) {
            // The versions that one statement inserts share a time.
            if (mapping.history() && !run.isEmpty() && run.getFirst().micros() != edit.micros()) {
                table.writer.insert(run);
                run = new ArrayList<>();
            }
            run.addAll(Collections.nCopies(edit.count(), edit));
        }
        table.writer.insert(run);
    }

    static void expect(List<Edit> edits, long found) {
        long wanted = edits.stream().mapToLong(Edit::count).sum();
        if (found != wanted) {
            throw Refusal.ofRow(found < wanted ? NO_SUCH_ROW : "it has several such rows");
        }
    }
}
