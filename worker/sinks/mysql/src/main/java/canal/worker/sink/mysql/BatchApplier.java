package canal.worker.sink.mysql;

import static java.util.Objects.requireNonNull;

import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.DeadLetters;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.mysql.ApplyInstruction.Outline;
import canal.worker.sink.parallel.Wave;
import canal.worker.sink.shard.MergedTables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies batches over the main connection, and leaves what it can to {@link Waves}. It cannot be used after a failure. */
final class BatchApplier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BatchApplier.class);

    private final MysqlSettings settings;
    private final String streamId;
    private final TargetConnection target;
    private final BookmarkRow row;
    private final StatementBatch statements;
    private final DdlRunner ddl;
    private final TargetTables tables;
    private final SourceTables sources;
    private final MissingTables missing;
    private final RowStatementWriter rows;
    private final Waves waves;

    private final Conflicts conflicts;
    private final RowTriage triage;

    /** Whether the batch's rows go through the triage, which costs each commit a round trip. */
    private boolean triaging;

    private boolean inTransaction;

    /** Whether the open transaction holds a part of one of the source's, and so cannot be committed yet. */
    private boolean halfway;

    /** Claims the bookmark row, which fences earlier leaders. */
    BatchApplier(
            MysqlSettings settings,
            @Nullable MergedTables merged,
            SinkTerm term,
            TargetConnection target,
            Warnings warnings) {
        this.settings = settings;
        this.streamId = term.streamId();
        this.target = target;
        this.row = new BookmarkRow(settings, term, target);
        this.statements = new StatementBatch(target);
        this.ddl = new DdlRunner(target, row);
        this.tables = new TargetTables(settings, merged, target, statements);
        this.sources = new SourceTables(settings);
        this.missing = new MissingTables(settings, streamId, target, statements, sources, row);
        this.conflicts = new Conflicts(settings, target, statements, tables, row, warnings);
        MysqlSettings.Letters asked = settings.deadLetters();
        DeadLetters letters = asked == null ? null : new DeadLetters(term, asked.limit());
        var cascades =
                new CascadeRunner(settings, merged, target, statements, tables, row, missing, letters, conflicts);
        this.rows = new RowStatementWriter(
                statements, tables, new RowFailures(target), cascades, letters, conflicts::onRead);
        this.waves = new Waves(settings, term, target, statements, row, tables, rows, cascades);
        this.triage = new RowTriage(
                new Attempts(target, statements, rows),
                conflicts,
                sources,
                letters,
                asked == null ? null : new LetterTable(asked.table(), target, statements));
    }

    Marks marks() {
        return row.marks();
    }

    Peers peers() {
        return conflicts.peers();
    }

    Reconciler reconciler() {
        return conflicts.reconciler();
    }

    /** Writes what is no change of the source's, and commits it with the bookmark before this change unless a transaction is open. */
    void writeAside(SinkBatch batch, int index, Runnable writing) throws InterruptedException {
        tables.review();
        boolean open = inTransaction;
        if (!open) {
            inTransaction = true;
            statements.add("BEGIN");
        }
        writing.run();
        if (open) {
            statements.send();
        } else {
            commit(batch, batch.bookmarkBefore(index));
        }
    }

    Optional<SinkBookmark> bookmark() {
        return row.bookmark();
    }

    boolean isInTransaction() {
        return inTransaction;
    }

    MysqlShards merging(MergedTables merged, SinkTerm term) {
        return new MysqlShards(
                this,
                new MysqlShardSql(settings, target, statements, this::isInTransaction),
                target,
                row,
                ddl,
                missing,
                merged,
                term);
    }

    void beginTransaction() {
        if (!inTransaction) {
            inTransaction = true;
            statements.add("BEGIN");
        }
    }

    /** Call it after DDL, between two transactions. */
    void forgetTables() {
        tables.reset();
        sources.forget();
        waves.forget();
    }

    /** The source transactions that end in the batch share as few commits as may be. One that goes on in the next stays open. */
    void apply(SinkBatch batch) throws InterruptedException {
        List<List<ApplyInstruction>> instructions = IntStream.range(0, batch.size())
                .mapToObj(index -> ApplyInstruction.readAll(batch.bytes(index)))
                .toList();
        int lastCommit = instructions.lastIndexOf(List.of(new ApplyInstruction.Commit()));
        tables.review();
        triaging = settings.deadLetters() != null || batch.isRowByRow() || conflicts.areExpected();
        waves.begin(batch);
        int prepared = 0;
        for (int i = pastWaves(batch, instructions, 0, lastCommit);
                i < instructions.size();
                i = pastWaves(batch, instructions, i + 1, lastCommit)) {
            Outline outline = null;
            for (ApplyInstruction instruction : instructions.get(i)) {
                switch (instruction) {
                    case ApplyInstruction.Rows event -> {
                        prepared = i < prepared ? prepared : begin(batch, instructions, i);
                        if (!triaging) {
                            rows.add(event, batch.position(i), batch.isRowByRow());
                        } else {
                            triage.add(i, event);
                        }
                    }
                    case ApplyInstruction.Commit _ -> {
                        halfway = false;
                        if (batch.isRowByRow() || i == lastCommit || triage.isDue()) {
                            commit(batch, batch.bookmarkAfter(i));
                        }
                    }
                    case ApplyInstruction.Announcement(TableShape shape) -> {
                        if (missing.isMissing(shape.name())) {
                            commit(batch, batch.bookmarkBefore(i));
                            missing.create(shape, placeOf(batch, i, ApplyInstruction.SNAPSHOT));
                        }
                    }
                    case Outline next -> outline = next;
                    case ApplyInstruction.Ddl statement -> run(statement, requireNonNull(outline), batch, i);
                    case ApplyInstruction.BlockedStatement blocked -> pass(blocked, requireNonNull(outline), batch, i);
                }
            }
        }
        send(batch);
    }

    void removeDeadLetters(int beforeRound) {
        triage.remove(streamId, beforeRound);
    }

    @Override
    public void close() {
        waves.close();
    }

    /** Applies any waves that begin with this change, and returns the first one that is left. */
    private int pastWaves(SinkBatch batch, List<List<ApplyInstruction>> instructions, int from, int lastCommit)
            throws InterruptedException {
        int next = from;
        while (!halfway && next < lastCommit) {
            List<Wave.Group<RowStatementWriter.Row>> groups = waves.plan(instructions, next, lastCommit);
            if (groups.isEmpty()) {
                break;
            }
            if (inTransaction) {
                // The commit may make dead letters, which change the plan.
                commit(batch, batch.bookmarkBefore(next));
            } else {
                next = waves.apply(batch, groups, next);
            }
        }
        return next;
    }

    /**
     * Makes ready for the run of row events that starts here, and returns where it ends. CREATE TABLE commits, so it must
     * come before the first of them.
     */
    private int begin(SinkBatch batch, List<List<ApplyInstruction>> instructions, int from)
            throws InterruptedException {
        var written = new LinkedHashMap<QualifiedName, Runnable>();
        int end = from;
        for (; end < instructions.size() && instructions.get(end).getFirst() instanceof ApplyInstruction.Rows; end++) {
            int index = end;
            for (ApplyInstruction instruction : instructions.get(index)) {
                if (instruction instanceof ApplyInstruction.Rows event
                        && event.shape().hasRemaining()) {
                    written.putIfAbsent(
                            TableShape.nameIn(event.shape()),
                            () -> missing.create(
                                    TableShape.read(event.shape()), placeOf(batch, index, event.offset())));
                }
            }
        }
        List<QualifiedName> absent =
                written.keySet().stream().filter(missing::isMissing).toList();
        if (!absent.isEmpty()) {
            if (halfway) {
                target.execute("ROLLBACK");
            } else {
                commit(batch, batch.bookmarkBefore(from));
            }
            absent.forEach(table -> requireNonNull(written.get(table)).run());
            if (halfway) {
                throw MissingTables.createdMidway(absent);
            }
        }
        beginTransaction();
        halfway = true;
        written.keySet().forEach(missing::onWriting);
        written.keySet().forEach(waves::onReady);
        return end;
    }

    private void send(SinkBatch batch) {
        triage.flush(batch);
        statements.send();
    }

    void commit(SinkBatch batch, SinkBookmark bookmark) throws InterruptedException {
        if (!inTransaction) {
            return;
        }
        triage.flush(batch);
        statements.add(row.moveTo(bookmark), 1, row::notMoved);
        if (settings.deadLetters() != null || tables.mayHaveSetOffTriggers()) {
            statements.send();
        }
        tables.requireNoTriggerWrote();
        triage.store();
        statements.commit();
        inTransaction = false;
        halfway = false;
        batch.onCommitted(bookmark);
    }

    private void run(ApplyInstruction.Ddl statement, Outline outline, SinkBatch batch, int index)
            throws InterruptedException {
        commit(batch, batch.bookmarkBefore(index));
        SinkBookmark bookmark = batch.bookmarkAfter(index);
        // A statement that was cut short may itself have taken its tables away.
        Optional<ApplyInstruction.Ddl> left = ddl.isSettled(statement)
                ? Optional.of(statement)
                : missing.narrow(statement, outline, batch.source(index));
        try {
            left.ifPresentOrElse(each -> ddl.run(each, bookmark), () -> target.execute(row.moveTo(bookmark)));
        } catch (Problem problem) {
            if (problem.reason() != Reason.CHANGE_NOT_APPLIED || !missing.createsLater(statement, outline)) {
                throw problem;
            }
            LOG.info(
                    "{} does not take the CREATE at {} as it is. {} is created with its first row",
                    target.address(),
                    statement.position(),
                    SqlText.shown(statement.subjects()));
            target.execute(row.moveTo(bookmark));
        }
        batch.onCommitted(bookmark);
        forgetTables();
        missing.onPassed(outline);
    }

    /** Throws unless the user has skipped it or it affects no rows. */
    private void pass(ApplyInstruction.BlockedStatement blocked, Outline outline, SinkBatch batch, int index)
            throws InterruptedException {
        send(batch);
        waves.forget();
        if (row.isSkipped(blocked.position())) {
            missing.onPassed(outline);
        } else if (blocked.affectedTables().isEmpty()
                || blocked.affectedTables().stream().anyMatch(this::holdsRows)) {
            throw new Problem(
                            blocked.reason(),
                            "%s To go on, make the change in the target by hand, and then run: %s"
                                    .formatted(blocked.why(), row.howToSkip(blocked.position())))
                    .at(blocked.position());
        } else if (blocked.otherwise() == null) {
            missing.onPassed(outline);
        } else {
            run(blocked.otherwise(), outline, batch, index);
        }
    }

    private boolean holdsRows(QualifiedName name) {
        String listed =
                name.table().isEmpty() ? "TABLE_SCHEMA = " + SqlLiterals.text(name.schema()) : SqlText.isTable(name);
        return target
                .rows("SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE <> 'VIEW' AND " + listed)
                .stream()
                .map(found -> new QualifiedName(name.schema(), TargetConnection.cell(found, 0)))
                .filter(table -> !settings.isOwn(table))
                .anyMatch(target::holdsRows);
    }

    private static SourceTables.Place placeOf(SinkBatch batch, int index, long offset) {
        return new SourceTables.Place(batch.source(index), batch.position(index), offset);
    }
}
