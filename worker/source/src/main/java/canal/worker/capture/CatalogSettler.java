package canal.worker.capture;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.QueryEvent;
import canal.worker.row.TableLayout;
import canal.worker.schema.ProvisionalCatalog;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.SchemaHistory;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.source.BinlogSource;
import canal.worker.source.HistoricalSchemaResolver;
import canal.worker.transaction.MappedTable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Settles a history that began with a {@link ProvisionalCatalog}, by searching the rest of the log for DDL. It does so only
 * when the reader meets something that the catalog does not cover.
 */
final class CatalogSettler {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogSettler.class);

    private final BinlogSource source;
    private final SchemaHistory history;
    private final Predicate<TableName> captured;

    private @Nullable SchemaCatalog lastProvisional;
    private boolean settled;

    CatalogSettler(BinlogSource source, SchemaHistory history, Predicate<TableName> captured) {
        this.source = source;
        this.history = history;
        this.captured = captured;
    }

    void beforeStatement(QueryEvent event, BinlogPosition transaction) {
        if (isProvisionalAt(transaction) && SchemaCatalog.mayChangeSchema(event)) {
            settle(transaction, true);
        }
    }

    /** A table that the catalog lacks has been dropped since, and may have been an online schema change's. */
    void beforeRowsOf(TableName table, BinlogPosition transaction) {
        if (isProvisionalAt(transaction)
                && history.current().lookup(table) instanceof TableLookup.Unknown
                && captured.test(table)) {
            settle(transaction, true);
        }
    }

    /** A rule follows its column through later renames, which no row shows. */
    void beforeColumnRules(BinlogPosition from) {
        if (isProvisionalAt(from) && !ProvisionalCatalog.isVouchedForByFiles(history.current())) {
            settle(from, false);
        }
    }

    void beforeBinding(MappedTable table, BinlogPosition transaction) {
        if (isProvisionalAt(transaction)
                && !ProvisionalCatalog.isVouchedForByFiles(history.current())
                && !(history.current().lookup(table.name()) instanceof TableLookup.Known(TableDefinition definition)
                        && TableLayout.isConfirmedBy(table.parse(), definition))) {
            settle(transaction, false);
        }
    }

    @SuppressWarnings("ReferenceEquality") // A catalog is replaced, never changed.
    private boolean isProvisionalAt(BinlogPosition transaction) {
        if (settled) {
            return false;
        }
        history.advanceTo(transaction.order());
        if (history.current() != lastProvisional) {
            settled = !ProvisionalCatalog.isProvisional(history.current());
            lastProvisional = settled ? null : history.current();
        }
        return !settled;
    }

    private void settle(BinlogPosition transaction, boolean trusted) {
        LOG.info("Searching the log after {} for DDL", transaction);
        history.settle(
                transaction.order(), new HistoricalSchemaResolver(source, transaction).search(captured), trusted);
    }
}
