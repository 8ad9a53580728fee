package canal.worker.schema;

import canal.worker.mysql.QueryRunner;
import canal.worker.mysql.ServerVersion;
import java.util.ArrayList;
import java.util.List;

/** Reads the definitions of single tables as the server has them now, over one connection. */
public final class TableDefinitionReader {
    private final QueryRunner server;
    private final CatalogSettings settings;

    /** Asks for the server's settings. */
    public TableDefinitionReader(QueryRunner server, ServerVersion version) {
        this.server = server;
        this.settings = CatalogSettingsReader.read(server, version);
    }

    /** What {@link #read} runs. No answer decides which query comes next. */
    public List<String> queries(TableName table) {
        var queries = new ArrayList<String>();
        var _ = new CatalogReader((sql, _) -> queries.add(sql), settings, table).read();
        return queries;
    }

    public TableLookup read(TableName table) {
        return new CatalogReader(server, settings, table).read().lookup(table);
    }
}
