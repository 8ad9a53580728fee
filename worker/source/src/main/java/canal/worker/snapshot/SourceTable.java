package canal.worker.snapshot;

import canal.worker.row.Column;
import canal.worker.row.TableLayout;
import canal.worker.row.TableMap;
import canal.worker.row.TableRules;
import canal.worker.row.value.ValuePacker;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.source.SourceConnection;
import java.util.List;

/**
 * A table as the server has it now.
 *
 * @param from the table, as a query for its rows names it
 */
record SourceTable(TableLayout layout, String from) {
    /** Call it in a transaction that has {@linkplain SnapshotSession#hold locked} the table. */
    static SourceTable read(SnapshotSession session, TableName name, TableRules rules) {
        SourceConnection connection = session.connection();
        if (!(session.definitions().read(name) instanceof TableLookup.Known(TableDefinition table))) {
            throw new SelectGrantCheck(connection).refusal(List.of(quoted(name)));
        }
        // The log has the past versions of rows too.
        return new SourceTable(
                TableLayout.bind(TableMap.describing(table, connection.version()), table, rules),
                quoted(name) + (table.options().versioning() == null ? "" : " FOR SYSTEM_TIME ALL"));
    }

    static String quoted(TableName name) {
        return DdlRewriter.quoted(name.schema()) + "." + DdlRewriter.quoted(name.table());
    }

    /** Values that nobody is to see do not leave the server. */
    static String selected(Column column, boolean wanted) {
        return wanted ? ValuePacker.expression(column.format(), DdlRewriter.quoted(column.name())) : "NULL";
    }
}
