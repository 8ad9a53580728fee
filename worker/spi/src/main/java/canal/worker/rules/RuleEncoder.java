package canal.worker.rules;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.CascadePlan;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.RowsEventBuilder;
import canal.worker.row.TableLayout;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * Gives another encoder only the rows that pass their table's filter, with their values masked. A change of a table that
 * has no such rules goes through untouched.
 *
 * <p>One event may become several changes, since an update that enters or leaves the filter is an insert or a delete. Their
 * bytes together are still one entry of the change buffer, with one cursor, so no restart falls between them.
 */
public final class RuleEncoder implements Encoder {
    private record Table(BoundRules rules, RowsEventBuilder builder) {}

    private final Encoder encoder;
    private final RowReader rows = new RowReader(ZoneOffset.UTC);
    private final ByteWriter body = new ByteWriter();
    private final ByteWriter scratch = new ByteWriter();
    private final LayoutCache<Table> tables = new LayoutCache<>(this::prepare);

    public RuleEncoder(Encoder encoder) {
        this.encoder = encoder;
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        if (change instanceof Change.Rows event && hasRules(event.event().layout())) {
            try {
                return encodeRows(event, messageId, out);
            } finally {
                rows.release();
                body.reset();
                scratch.reset();
            }
        }
        return encoder.encode(change instanceof Change.Sql sql ? withDeliveredLayout(sql) : change, messageId, out);
    }

    @Override
    public void onSource(int index) {
        encoder.onSource(index);
    }

    private Change.Sql withDeliveredLayout(Change.Sql sql) {
        TableLayout refilled = sql.refilled();
        return refilled == null || !hasRules(refilled)
                ? sql
                : new Change.Sql(
                        sql.origin(),
                        sql.statement(),
                        sql.event(),
                        tables.get(refilled).rules().layout(),
                        sql.schema());
    }

    private int encodeRows(Change.Rows change, long messageId, ByteWriter out) {
        Table table = tables.get(change.event().layout());
        CascadePlan cascade = change.cascade();
        rows.open(change.event());
        if (cascade == null) {
            return encodeFiltered(change, table, messageId, out);
        }
        if (!cascade.captured() || !table.rules().filtersRows()) {
            return encodeAll(change, table, cascade, messageId, out);
        }
        // The source cascades from rows outside the filter too, and not from a row that merely leaves it.
        encodeAll(change, table, new CascadePlan(cascade.table(), false, cascade.links()), messageId, out);
        rows.rewind();
        return encodeFiltered(change, table, messageId, out);
    }

    private int encodeAll(Change.Rows change, Table table, CascadePlan cascade, long messageId, ByteWriter out) {
        while (rows.next()) {
            if (rows.rowsRead() == 1) {
                table.builder().begin(change.event(), rows, change.event().operation());
            }
            table.builder().add(rows);
        }
        return rows.rowsRead() == 0 ? 0 : pass(change, table, cascade, messageId, out);
    }

    /** Each run of rows with the same outcome is one change, which keeps their order. */
    private int encodeFiltered(Change.Rows change, Table table, long messageId, ByteWriter out) {
        RowsEvent event = change.event();
        RowOperation run = null;
        int count = 0;
        while (rows.next()) {
            RowOperation outcome = table.rules().outcome(event.operation(), rows);
            // A snapshot leaves out some rows that an update has brought meanwhile, so then every update counts.
            if (outcome == null
                    || (outcome == RowOperation.UPDATE
                            && !change.inDoubt()
                            && !table.rules().showsChange(rows, scratch))) {
                continue;
            }
            if (outcome != run) {
                count += run == null ? 0 : pass(change, table, null, messageId, out);
                table.builder().begin(event, rows, outcome);
                run = outcome;
            }
            table.builder().add(rows);
        }
        return run == null ? 0 : count + pass(change, table, null, messageId, out);
    }

    private int pass(Change.Rows change, Table table, @Nullable CascadePlan cascade, long messageId, ByteWriter out) {
        return encoder.encode(
                new Change.Rows(change.origin(), table.builder().take(), change.inDoubt(), cascade), messageId, out);
    }

    private Table prepare(TableLayout layout) {
        var rules = new BoundRules(layout, (ResolvedRules) layout.rules());
        return new Table(rules, rules.newBuilder(body));
    }

    private static boolean hasRules(TableLayout layout) {
        return layout.rules() instanceof ResolvedRules;
    }
}
