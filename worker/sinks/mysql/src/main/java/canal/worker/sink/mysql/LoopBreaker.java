package canal.worker.sink.mysql;

import canal.worker.binlog.BinlogPosition;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.SinkBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes the changes that have been at the target out of a batch. It passes the others on in parts that have each come one
 * way, so that a commit's mark holds for all of its changes.
 */
final class LoopBreaker {
    /** Applies changes that have no {@link Label}. */
    @FunctionalInterface
    interface Next {
        void apply(SinkBatch part) throws InterruptedException;
    }

    private record Offered(String source, BinlogPosition position, Offers offers) {}

    private final MysqlSettings settings;
    private final BatchApplier applier;
    private final Next next;
    private final Marks marks;
    private final Peers peers;

    // What has been gathered of the batch. Either the changes or the offers are empty, since they must stay in order.
    private final List<Integer> indexes = new ArrayList<>();
    private final List<ByteBuffer> instructions = new ArrayList<>();
    private final List<Offered> offered = new ArrayList<>();

    // Of the last change.
    private String source = "";
    private ByteBuffer provenance = ByteBuffer.allocate(0);
    private @Nullable Mark mark;

    /** Whether any change of the source's present transaction has been passed on. */
    private boolean kept;

    /** Whether something has been learnt from the log that the checkpoint must not pass before the target has it. */
    private boolean unsaved;

    LoopBreaker(MysqlSettings settings, BatchApplier applier, Next next) {
        this.settings = settings;
        this.applier = applier;
        this.next = next;
        this.marks = applier.marks();
        this.peers = applier.peers();
    }

    void apply(SinkBatch batch) throws InterruptedException {
        for (int i = 0; i < batch.size(); i++) {
            ByteBuffer bytes = batch.bytes(i);
            Label label = Label.read(bytes);
            if (!label.provenance().equals(provenance) || !batch.source(i).equals(source)) {
                readProvenance(batch.source(i), label.provenance());
            }
            switch (label.kind()) {
                case MARK -> onMark(batch, i, label, Label.text(bytes));
                case COMMIT -> onCommit(batch, i, bytes);
                case ROWS, ROWS_IN_DOUBT, COPIED_ROWS, REFILL, ANNOUNCEMENT, STATEMENT ->
                    onChange(batch, i, label, bytes);
            }
        }
        passOn(batch);
        answer(batch, batch.size());
    }

    private void readProvenance(String from, ByteBuffer bytes) {
        source = from;
        provenance =
                ByteBuffer.allocate(bytes.remaining()).put(bytes.duplicate()).flip();
        String[] lines = Label.text(bytes).split("\n", 2);
        mark = Mark.parse(lines[1]).orElse(null);
        List<String> servers = List.of(lines[0].split(" "));
        if (!servers.equals(marks.memory().source(from).servers())) {
            marks.remember(memory -> memory.with(from, memory.source(from).servedBy(servers)));
        }
    }

    private void onMark(SinkBatch batch, int index, Label label, String text) throws InterruptedException {
        Mark seen = Mark.parse(text).orElse(null);
        if (seen == null) {
            return;
        }
        SinkMemory.Source known = marks.memory().source(source);
        SinkMemory.Source now = known.after(seen, label.seconds());
        if (!now.equals(known)) {
            // An announcement must last until the statement is behind the bookmark.
            passOn(batch);
            marks.remember(memory -> memory.with(source, now));
            unsaved = true;
        }
        Offers offers = seen.offers();
        if (offers != null && isForUs(seen, offers)) {
            passOn(batch);
            peers.onAnswerable(source, offers.table(), seen);
            offered.add(new Offered(source, batch.position(index), offers));
        }
    }

    private boolean isForUs(Mark seen, Offers offers) {
        QualifiedName target = settings.renames().apply(offers.table());
        return !seen.path().isEmpty()
                && seen.path().getLast().isAt(marks.target())
                && settings.captures(offers.table())
                && SqlText.shown(target).equalsIgnoreCase(SqlText.shown(offers.from()));
    }

    private void onCommit(SinkBatch batch, int index, ByteBuffer bytes) throws InterruptedException {
        if (kept) {
            answer(batch, index);
            indexes.add(index);
            instructions.add(bytes);
            kept = false;
        }
        if (unsaved) {
            passOn(batch);
            answer(batch, index + 1);
        }
    }

    private void onChange(SinkBatch batch, int index, Label label, ByteBuffer bytes) throws InterruptedException {
        List<Mark.Hop> path = pathOf(label);
        List<TableName> tables = batch.tables(index);
        if (!path.isEmpty() && hasComeBack(path, tables)) {
            return;
        }
        if (!offered.isEmpty()) {
            answer(batch, index);
        }
        if (!marks.isFor(source, path)) {
            passOn(batch);
            marks.begin(source, path);
        } else if (indexes.isEmpty() && !applier.isInTransaction()) {
            marks.begin(source, path);
        }
        for (TableName table : tables) {
            marks.include(named(table));
        }
        label.children().forEach(marks::include);
        switch (label.kind()) {
            case ROWS_IN_DOUBT, COPIED_ROWS, REFILL ->
                peers.onCopying(source, batch.snapshot(index), named(tables.getFirst()), label.kind());
            case ROWS -> peers.onCertain();
            case ANNOUNCEMENT, STATEMENT, MARK, COMMIT -> {}
        }
        indexes.add(index);
        instructions.add(bytes);
        kept = true;
    }

    private List<Mark.Hop> pathOf(Label label) {
        if (mark != null) {
            return mark.path();
        }
        Optional<List<Mark.Hop>> announced = label.kind() == Label.Kind.STATEMENT
                ? marks.memory().source(source).pathOf(label.thread(), label.seconds())
                : Optional.empty();
        return announced.orElse(List.of());
    }

    private boolean hasComeBack(List<Mark.Hop> path, List<TableName> tables) {
        for (TableName each : tables) {
            QualifiedName table = named(each);
            int visit =
                    Mark.visit(path, marks.target(), table, settings.renames().apply(table));
            if (visit >= 0) {
                if (mark != null) {
                    peers.onEcho(source, table, mark, visit == path.size() - 1);
                }
                return true;
            }
        }
        return false;
    }

    private void passOn(SinkBatch batch) throws InterruptedException {
        if (!indexes.isEmpty()) {
            next.apply(batch.select(indexes, instructions));
            indexes.clear();
            instructions.clear();
        }
    }

    /** Answers the offers, and saves what has been learnt. All changes before this one have been passed on. */
    private void answer(SinkBatch batch, int index) throws InterruptedException {
        if (offered.isEmpty() && !(unsaved && indexes.isEmpty())) {
            return;
        }
        boolean open = applier.isInTransaction();
        applier.writeAside(batch, index, () -> {
            for (int from = 0, to = 1; from < offered.size(); from = to++) {
                Offered first = offered.get(from);
                var rows = new ArrayList<>(first.offers().rows());
                while (to < offered.size() && isLike(first, offered.get(to))) {
                    rows.addAll(offered.get(to++).offers().rows());
                }
                if (!open && !marks.isFor(first.source(), List.of())) {
                    marks.begin(first.source(), List.of());
                }
                marks.include(first.offers().table());
                applier.reconciler().answer(first.source(), first.offers().with(rows), first.position());
            }
        });
        offered.clear();
        unsaved = false;
    }

    private static boolean isLike(Offered one, Offered other) {
        return one.source().equals(other.source())
                && one.offers().with(List.of()).equals(other.offers().with(List.of()));
    }

    private static QualifiedName named(TableName table) {
        return new QualifiedName(table.schema(), table.table());
    }
}
