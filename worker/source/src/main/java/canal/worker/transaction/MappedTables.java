package canal.worker.transaction;

import canal.worker.binlog.EventReader;
import canal.worker.bytes.ByteReader;
import canal.worker.schema.TableName;
import io.netty.util.collection.LongObjectHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The tables behind the ids that row events carry. */
final class MappedTables {
    static final int ID_BYTES = 6;
    private static final int MAX_REMEMBERED = 16_384;
    /** The ids of a row event that has no rows, and only marks the end of a statement. */
    private static final long NO_TABLE = 0xFFFF_FFFF_FFFFL;

    private static final long OLD_NO_TABLE = 0xFF_FFFFL;

    private final Predicate<TableName> wanted;
    private final LongObjectHashMap<Mapping> byId = new LongObjectHashMap<>();
    private long transaction;

    /** Cached to avoid parsing the same table map again, but valid only in the transaction that last logged it. */
    private static final class Mapping {
        final MappedTable table;
        long statedIn;

        Mapping(MappedTable table, long statedIn) {
            this.table = table;
            this.statedIn = statedIn;
        }
    }

    MappedTables(Predicate<TableName> wanted) {
        this.wanted = wanted;
    }

    void map(EventReader event) {
        long id = event.head().unsigned(ID_BYTES);
        Mapping known = byId.get(id);
        if (known != null && event.head().holds(known.table.body())) {
            known.statedIn = transaction;
            return;
        }
        byte[] body = event.body();
        var fields = new ByteReader(body);
        fields.skip(ID_BYTES + 2);
        var name = new TableName(name(fields), name(fields));
        byId.put(id, new Mapping(new MappedTable(name, wanted.test(name), body, event.server()), transaction));
    }

    /** The table of a row event, or null if the event has no rows. */
    @Nullable
    MappedTable tableOf(EventReader event) {
        long id = event.head().unsigned(ID_BYTES);
        Mapping mapping = byId.get(id);
        MappedTable table = mapping != null && mapping.statedIn == transaction ? mapping.table : null;
        if (table == null && id != NO_TABLE && id != OLD_NO_TABLE) {
            throw ByteReader.damaged("a row event has no table map before it");
        }
        return table;
    }

    void nextTransaction() {
        transaction++;
        // A table gets a new id whenever the server reopens it.

        if (byId.size() > MAX_REMEMBERED) {
            byId.clear();
        }
    }

    private static String name(ByteReader fields) {
        String name = fields.utf8(fields.packed());
        fields.skip(1);
        return name;
    }

    void forget() {
        byId.clear();
    }
}
