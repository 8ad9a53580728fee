package canal.worker.transaction;

import canal.worker.bytes.ByteReader;
import canal.worker.mysql.ServerVersion;
import canal.worker.row.TableMap;
import canal.worker.schema.TableName;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A table as a table-map event describes it. Equal events give the same instance, so it can key a cache. */
public final class MappedTable {
    private final TableName name;
    private final boolean wanted;
    private final byte[] body;
    private final ServerVersion server;

    MappedTable(TableName name, boolean wanted, byte[] body, ServerVersion server) {
        this.name = name;
        this.wanted = wanted;
        this.body = body;
        this.server = server;
    }

    public TableName name() {
        return name;
    }

    /** Parsed only on demand, so that a column type we do not know stops no table but its own. */
    public TableMap parse() {
        return TableMap.parse(body, server);
    }

    public boolean differsOnlyInId(MappedTable other) {
        return server.equals(other.server)
                && Arrays.equals(
                        body, MappedTables.ID_BYTES, body.length, other.body, MappedTables.ID_BYTES, other.body.length);
    }

    /** All that it says but the table's id and name. */
    public ByteBuffer columnBytes() {
        var fields = new ByteReader(body);
        fields.skip(MappedTables.ID_BYTES + 2);
        fields.skip(fields.packed() + 1);
        fields.skip(fields.packed() + 1);
        return ByteBuffer.wrap(body, fields.position(), fields.remaining());
    }

    public ServerVersion server() {
        return server;
    }

    boolean isWanted() {
        return wanted;
    }

    byte[] body() {
        return body;
    }
}
