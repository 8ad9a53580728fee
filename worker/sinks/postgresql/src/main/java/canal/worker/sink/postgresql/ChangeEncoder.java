package canal.worker.sink.postgresql;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.postgresql.ddl.DdlPlanner;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.RecordJson;
import canal.worker.sink.postgresql.rows.RowEncoder;

/** Writes each change as one of these tags and what belongs to it. A row filter may make several runs of rows of one. */
final class ChangeEncoder implements Encoder {
    static final byte COMMIT = 0;
    static final byte ROWS = 1;
    static final byte DDL = 2;

    private final PostgresqlSettings settings;
    private final Mapping mapping;
    private final RowEncoder rows;

    ChangeEncoder(PostgresqlSettings settings, Mapping mapping) {
        this.settings = settings;
        this.mapping = mapping;
        this.rows = new RowEncoder(
                mapping, settings.bookmarkTable(), settings.letterTable().isPresent());
    }

    static byte tag(SinkBatch batch, int index) {
        return batch.bytes(index).get();
    }

    /** The index after the last of these changes that is a commit or DDL, or {@code from} if none is. */
    static int endOfTransactions(SinkBatch batch, int from, int to) {
        int end = to;
        while (end > from && tag(batch, end - 1) == ROWS) {
            end--;
        }
        return end;
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        switch (change) {
            case Change.Begin _ -> {}
            case Change.Commit _ -> out.put(COMMIT);
            case Change.Sql statement ->
                DdlPlanner.plan(statement, settings.ddl(), mapping.names()).ifPresent(plan -> {
                    out.put(DDL);
                    out.put(RecordJson.write(plan));
                });
            case Change.Rows event -> {
                if (rows.applies(event)) {
                    out.put(ROWS);
                    return rows.encode(event, out);
                }
            }
        }
        return 0;
    }
}
