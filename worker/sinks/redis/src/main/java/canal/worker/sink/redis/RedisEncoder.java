package canal.worker.sink.redis;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.CascadePlan;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.row.RowReader;
import canal.worker.sink.LetterDraft;
import java.time.ZoneOffset;
import java.util.List;

/** Turns changes into {@link Step}s. Every change has a bookmark of its own, so a transaction's ends need none. */
final class RedisEncoder implements Encoder {
    private final StatementPlanner statements;
    private final RowReader reader = new RowReader(ZoneOffset.UTC);
    private final LayoutCache<TableEncoder> tables;
    private final LayoutCache<RowValues> parents = new LayoutCache<>(RowValues::new);

    RedisEncoder(RedisSettings settings) {
        this.statements = new StatementPlanner(settings);
        LetterDraft.Writer drafts = settings.deadLetters() == null ? null : new LetterDraft.Writer();
        var scratch = new TableEncoder.Scratch(reader, new ByteWriter(), new ByteWriter(), drafts);
        this.tables = new LayoutCache<>(layout -> new TableEncoder(layout, settings, scratch));
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        switch (change) {
            case Change.Begin _, Change.Commit _ -> {}
            case Change.Sql sql -> {
                List<TableEffect> effects = statements.plan(sql);
                if (!effects.isEmpty()) {
                    String position = sql.origin().file() + ":" + sql.origin().offset();
                    StepBytes.statement(
                            new Step.Statement(position, sql.origin().epochSeconds(), effects), out);
                }
            }
            case Change.Rows rows -> {
                return rows(rows, out);
            }
        }
        return 0;
    }

    private int rows(Change.Rows change, ByteWriter out) {
        CascadePlan plan = change.cascade();
        try {
            reader.open(change.event());
            int count = plan == null || plan.captured()
                    ? tables.get(change.event().layout()).write(change, out)
                    : 0;
            if (plan != null) {
                StepBytes.plan(plan, out);
                RowValues values = parents.get(change.event().layout());
                for (reader.rewind(); reader.next(); ) {
                    values.writeCascade(plan, change.event().operation(), reader, out);
                }
            }
            return count;
        } finally {
            reader.release();
        }
    }
}
