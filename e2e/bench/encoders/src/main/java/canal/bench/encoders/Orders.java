package canal.bench.encoders;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.mysql.ServerVersion;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.row.TableMap;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableName;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** Row events of a table of seven ordinary columns, with seeded random values. */
public final class Orders {
    public enum Kind {
        INSERT,
        /** Of the quantity. */
        UPDATE,
        KEY_CHANGE
    }

    private static final TableDefinition DEFINITION = new TableDefinition(
            new TableName("shop", "orders"),
            List.of(
                    new ColumnDefinition("id", "bigint", null, true),
                    new ColumnDefinition("quantity", "int", null, false),
                    new ColumnDefinition("customer", "varchar(40)", "utf8mb4", false),
                    new ColumnDefinition("total", "decimal(11,2)", null, false),
                    new ColumnDefinition("placed", "datetime", null, false),
                    new ColumnDefinition("weight", "double", null, false),
                    new ColumnDefinition("extras", "json", null, false)));
    private static final String TABLE_MAP = "0100000000000000" + "0473686f7000" + "066f726465727300" + "07"
            + "08030ff61205f5" + "07" + "a0000b02000804" + "7e";

    static final int WRITE_V1 = 23;
    private static final int UPDATE_V1 = 24;
    private static final byte ALL_COLUMNS = 0x7F;
    private static final byte[] PLACED = HexFormat.of().parseHex("99b2ba1083");

    /** The document {@code {"a": 1e21, "b": [1, "x"]}}. */
    private static final byte[] EXTRAS = HexFormat.of()
            .parseHex("000200280012000100130001000b20000214006162" + "02000c000501000c0a000178" + "50efe2d6e41a4b44");

    private final Random random = new Random(1);
    private final TableLayout layout =
            TableLayout.bind(TableMap.parse(tableMap(), new ServerVersion(false, 80402)), DEFINITION, _ -> true);

    static byte[] tableMap() {
        return HexFormat.of().parseHex(TABLE_MAP);
    }

    Change event(Kind kind, int rows) {
        byte[] bytes = body(kind, rows);
        var origin = new ChangeOrigin("binlog.000001", random.nextInt(1 << 30), bytes.length, 1, 1_700_000_000, null);
        return new Change.Rows(origin, RowsEvent.parse(kind == Kind.INSERT ? WRITE_V1 : UPDATE_V1, bytes, layout));
    }

    byte[] body(Kind kind, int rows) {
        boolean update = kind != Kind.INSERT;
        ByteBuffer body = ByteBuffer.allocate(256 * rows).order(ByteOrder.LITTLE_ENDIAN);
        body.putLong(1).put((byte) DEFINITION.columns().size()).put(ALL_COLUMNS);
        if (update) {
            body.put(ALL_COLUMNS);
        }
        for (int row = 0; row < rows; row++) {
            int id = random.nextInt(10_000_000);
            putImage(id, body);
            if (update) {
                putImage(kind == Kind.KEY_CHANGE ? id + 1 : id, body);
            }
        }
        return Arrays.copyOf(body.array(), body.position());
    }

    private void putImage(int id, ByteBuffer body) {
        byte[] customer = ("customer-" + id + "@example.com").getBytes(UTF_8);
        body.put((byte) 0).putLong(id).putInt(random.nextInt(1000));
        body.put((byte) customer.length).put(customer);
        body.putInt(Integer.reverseBytes(Integer.MIN_VALUE | (id / 100))).put((byte) (id % 100));
        body.put(PLACED).putDouble(id / 7.0).putInt(EXTRAS.length).put(EXTRAS);
    }
}
