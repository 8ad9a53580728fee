package canal.worker.sink.mysql;

import static java.util.stream.Collectors.joining;

import canal.worker.problem.Warnings;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.mysql.Attempts.Refusal;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** What one connection does because the target has other writers: to changes that clash, to copied rows and to cascades. */
final class Conflicts {
    private static final int KEYS_IN_A_PAGE = 2000;

    /** How much of a copy is compared in one query. */
    private static final int MAX_COMPARED_ROWS = 200;

    private static final int MAX_COMPARED_CHARACTERS = 256 * 1024;

    private final MysqlSettings settings;
    private final TargetConnection target;
    private final StatementBatch statements;
    private final TargetTables tables;
    private final Peers peers;
    private final OfferWriter offers;
    private final ConflictTable records;
    private final Reconciler reconciler;

    /** Whether the change whose cascades come next has lost a conflict. */
    private boolean lost;

    /** No transaction may be open. */
    Conflicts(
            MysqlSettings settings,
            TargetConnection target,
            StatementBatch statements,
            TargetTables tables,
            BookmarkRow row,
            Warnings warnings) {
        this.settings = settings;
        this.target = target;
        this.statements = statements;
        this.tables = tables;
        this.peers = new Peers(settings, row.marks(), target, warnings);
        this.offers = new OfferWriter(settings, statements, row);
        this.records = new ConflictTable(settings, target, statements, row.marks());
        this.reconciler = new Reconciler(settings, target, statements, tables, peers, offers, records);
    }

    Peers peers() {
        return peers;
    }

    Reconciler reconciler() {
        return reconciler;
    }

    /** If so, rows are worth writing under a savepoint. */
    boolean areExpected() {
        return settings.conflicts().resolves() || peers.exist();
    }

    /** Whether a snapshot overlaps these rows, and overwriting the target's with them could take a row back in time. */
    boolean mustNotOverwrite(ApplyInstruction.Rows event) {
        if (!event.inDoubt() || !peers.exist() || !event.shape().hasRemaining()) {
            return false;
        }
        TargetTable table = tables.of(event.shape());
        boolean copied = event.offset() == ApplyInstruction.SNAPSHOT;
        return peers.share(table.source())
                && (copied
                        ? !peers.isFilling(table.source())
                        : !tables.rowsOf(table.name()).keyColumns().isEmpty());
    }

    /**
     * Writes none of these copied rows, since any may be an older copy of the target's own. Those that differ are settled by
     * offers, which wait for the changes that are still on their way.
     */
    void compare(List<Row> copied) {
        if (copied.isEmpty()) {
            return;
        }
        TargetTable table = copied.getFirst().table();
        TargetRows rows = tables.rowsOf(table.name());
        var keys = new ArrayList<List<String>>();
        var questions = new ArrayList<String>();
        long characters = 0;
        for (int i = 0; i < copied.size(); i++) {
            Row row = copied.get(i);
            RowChange change = RowChange.of(row, rows).orElseThrow(() -> Peers.cannotCopy(settings, table.source()));
            BitSet columns = table.comparable(row.first());
            keys.add(change.key());
            // A column that cannot be compared here is left to the offers.
            questions.add(
                    columns.equals(table.writable(row.first()))
                            ? columns.stream()
                                    .mapToObj(column -> " AND " + change.expectation(column))
                                    .collect(joining(
                                            "",
                                            "EXISTS(SELECT 1 FROM " + DdlRewriter.quoted(table.name()) + " WHERE "
                                                    + rows.where(change.key()),
                                            " LOCK IN SHARE MODE)"))
                            : "0");
            characters += questions.getLast().length();
            if (i == copied.size() - 1 || keys.size() == MAX_COMPARED_ROWS || characters > MAX_COMPARED_CHARACTERS) {
                statements.send();
                var same = target.rows("SELECT " + String.join(",", questions))
                        .getFirst()
                        .iterator();
                keys.removeIf(_ -> "1".equals(same.next()));
                offers.begin(table.source(), rows, keys, true);
                keys.clear();
                questions.clear();
                characters = 0;
            }
        }
    }

    /**
     * Returns the refusal that is left, if it was no conflict or the rule is to stop.
     *
     * @param inDoubt whether the row stands for one that a snapshot overlaps
     */
    Optional<Refusal> resolve(
            Attempts attempts, Row row, boolean inDoubt, Refusal refusal, SinkBatch batch, int index) {
        boolean notFound = refusal.why().equals(StatementBatch.NO_SUCH_ROW);
        boolean conflict = (settings.conflicts().resolves() || inDoubt)
                ? notFound || refusal.isDuplicate()
                : notFound && !attempts.rows().mayLack(row) && !row.compared().isEmpty();
        RowChange change = conflict && !row.event().inDoubt()
                ? RowChange.of(row, tables.rowsOf(row.table().name())).orElse(null)
                : null;
        if (change == null) {
            return Optional.of(refusal);
        }
        var context = new ConflictResolver.Context(
                batch.source(index), settings.conflicts(), attempts, peers, offers, records);
        ConflictResolver.Outcome outcome =
                new ConflictResolver(context, change, batch.position(index), inDoubt).resolve(refusal);
        lost = !outcome.applied();
        return outcome.refusal();
    }

    /** Call it for each change of a row that is read from the stream. */
    void onRead(Row row) {
        if (!offers.open().isEmpty()) {
            RowChange.of(row, tables.rowsOf(row.table().name())).ifPresent(change -> {
                offers.open().onChange(OfferWriter.RowId.of(row.table().source(), change.key()));
                offers.open().onChange(OfferWriter.RowId.of(row.table().source(), change.newKey()));
            });
        }
    }

    /** Call it before each row that is written by itself, and after the last. */
    void onNextRow() {
        lost = false;
    }

    /**
     * Call it before a cascade changes the rows that meet a condition, and let it only if this returns true. The source's
     * own cascade is not in its log, so nothing else would notice that it has met other rows.
     */
    boolean beforeCascade(QualifiedName source, QualifiedName table, String condition) {
        TargetRows rows = settings.conflicts().resolves() && offers.canBegin(source) ? tables.rowsOf(table) : null;
        if (rows != null && !rows.keyColumns().isEmpty()) {
            List<String> after = null;
            do {
                statements.send();
                List<List<String>> keys = rows.keysWhere(condition, after, KEYS_IN_A_PAGE);
                offers.begin(source, rows, keys, false);
                after = keys.size() == KEYS_IN_A_PAGE ? keys.getLast() : null;
            } while (after != null);
        }
        return !lost;
    }
}
