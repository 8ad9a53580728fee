package canal.worker.sink.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.CascadePlan;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.RowsEventBuilder;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableName;
import canal.worker.sink.TableRenames;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives a sink's encoder each row with its origin, and puts beside that encoder's bytes what {@link ShardApplier} needs:
 * the keys of rows that have no origin, and what a statement has done. {@link FramedChange} takes the two apart.
 */
public final class ShardEncoder implements Encoder {
    /** @param builder null unless the rows get an origin */
    private record Table(
            TableLayout layout,
            @Nullable RowsEventBuilder builder,
            @Nullable RowKeys keys) {}

    private final ShardPolicy policy;
    private final Encoder sink;
    private final Function<Change.Sql, String> attachment;
    private final LayoutCache<Table> tables = new LayoutCache<>(this::prepare);
    private final RowReader rows = new RowReader(ZoneOffset.UTC);
    private final ByteWriter body = new ByteWriter();
    private String source;

    /** @param attachment gives what the sink needs of a statement to alter a merged table */
    public ShardEncoder(ShardPolicy policy, Encoder sink, Function<Change.Sql, String> attachment) {
        this.policy = policy;
        this.sink = sink;
        this.attachment = attachment;
        this.source = policy.sources().getFirst();
    }

    @Override
    public void onSource(int index) {
        source = policy.sources().get(index);
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        int frame = FramedChange.begin(out);
        try {
            int count = sink.encode(asShard(change), messageId, out);
            int extra = out.length();
            if (change instanceof Change.Sql sql) {
                StatementReader.read(sql, policy, sink, attachment)
                        .ifPresent(statement -> out.putUtf8(ShardJson.write(statement)));
            } else if (change instanceof Change.Rows event && count > 0) {
                writeKeys(event.event(), out);
            }
            FramedChange.end(frame, extra, change instanceof Change.Sql, out);
            return count;
        } finally {
            rows.release();
            body.reset();
        }
    }

    private Change asShard(Change change) {
        if (change instanceof Change.Rows event) {
            CascadePlan cascade = event.cascade();
            return new Change.Rows(
                    event.origin(),
                    asShard(event.event()),
                    event.inDoubt(),
                    cascade == null ? null : cascade.on(source));
        }
        if (change instanceof Change.Sql sql && sql.refilled() != null) {
            return new Change.Sql(
                    sql.origin(),
                    sql.statement(),
                    sql.event(),
                    tables.get(sql.refilled()).layout(),
                    sql.schema());
        }
        return change;
    }

    private RowsEvent asShard(RowsEvent event) {
        Table table = tables.get(event.layout());
        RowsEventBuilder builder = table.builder();
        if (builder == null) {
            return event.readAs(table.layout());
        }
        rows.open(event);
        // An image says which columns it has only at a row.
        boolean more = rows.next();
        builder.begin(event, rows, event.operation());
        for (; more; more = rows.next()) {
            builder.add(rows);
        }
        return builder.take();
    }

    private void writeKeys(RowsEvent event, ByteWriter out) {
        RowKeys keys = tables.get(event.layout()).keys();
        if (keys != null) {
            rows.open(event);
            keys.write(event.operation(), rows, out);
        }
    }

    /** A layout belongs to the reader of one source. */
    private Table prepare(TableLayout layout) {
        TableName name = layout.name();
        Optional<String> origin = policy.originColumn(name).filter(_ -> policy.captures(name));
        if (origin.isEmpty()) {
            return new Table(
                    layout.asShard(source, layout.columns(), layout.traits()),
                    null,
                    policy.captures(name) && policy.mayShare(name) ? RowKeys.of(layout) : null);
        }
        TableLayout wider = OriginColumn.addTo(layout, origin.get(), source);
        byte[] value = TableRenames.origin(source, name).getBytes(UTF_8);
        return new Table(wider, RowsEventBuilder.appending(value, wider, body), null);
    }
}
