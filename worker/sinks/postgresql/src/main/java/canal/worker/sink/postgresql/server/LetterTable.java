package canal.worker.sink.postgresql.server;

import canal.worker.change.CascadePlan;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.DeadLetter;
import canal.worker.sink.DeadLetters;
import canal.worker.sink.LetterDraft;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.postgresql.mapping.Sql;

/** Keeps dead letters in the target, in the transaction that passes over their rows. */
public final class LetterTable {
    /** A stored format. The JSON is text, because jsonb cannot hold a NUL. */
    private static final String COLUMNS = """
            (id text PRIMARY KEY, stream text NOT NULL, round integer NOT NULL, source_database text NOT NULL,
             source_table text NOT NULL, operation text NOT NULL, row_key text NOT NULL, reason text NOT NULL,
             position text NOT NULL, letter text NOT NULL)""";

    private final String table;
    private final SinkTerm term;
    private final TargetConnection target;
    private final DeadLetters letters;

    public LetterTable(QualifiedName name, int limit, SinkTerm term, TargetConnection target) {
        this.table = Sql.name(name);
        this.term = term;
        this.target = target;
        this.letters = new DeadLetters(term, limit);
        TargetTables.createIfMissing(name, COLUMNS, target);
    }

    public void add(SinkBatch batch, int index, LetterDraft draft, String reason) {
        DeadLetter letter = letters.refuse(batch, index, draft, reason);
        target.execute("DELETE FROM " + table + " WHERE id = ?", letter.id());
        target.execute(
                "INSERT INTO " + table
                        + " (id, stream, round, source_database, source_table, operation, row_key, reason, position, letter)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                letter.id(),
                letter.stream(),
                letter.round(),
                letter.table().schema(),
                letter.table().table(),
                letter.operation().name(),
                letter.key(),
                letter.reason(),
                letter.position(),
                letter.json());
    }

    /** Whether the target may lack rows of this table of the source's. */
    public boolean concerns(TableName source) {
        return letters.concern(source);
    }

    /** A cascade cannot pass through a row that the target lacks, so the next retry refills what lies below it. */
    public void onCascade(CascadePlan plan) {
        letters.onCascade(plan);
    }

    /** Before each commit. */
    public void store() throws InterruptedException {
        letters.store();
    }

    public void remove(int beforeRound) {
        target.execute("DELETE FROM " + table + " WHERE stream = ? AND round < ?", term.streamId(), beforeRound);
    }
}
