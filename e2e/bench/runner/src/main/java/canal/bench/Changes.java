package canal.bench;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.StringJoiner;

/** Writes a workload's changes, and tallies those that a reader must deliver. */
final class Changes {
    /** In the last row of every workload, so that a consumer can see the end without parsing what it receives. */
    static final String LAST_ROW = "the-last-row";

    static final String CAPTURED = "shop";
    static final String IGNORED = "other";

    private static final int SEND_AT = 256 * 1024;

    private final Connection connection;
    private final StringBuilder unsent = new StringBuilder();
    private final Tally captured = new Tally();
    private long rows;

    Changes(Connection connection) {
        this.connection = connection;
    }

    /** One statement that inserts consecutive ids. Any further columns take their defaults. */
    void insert(String schema, String table, int firstId, int count) throws SQLException {
        var values = new StringJoiner(",");
        for (int id = firstId; id < firstId + count; id++) {
            values.add(tallied(schema, "INSERT", Row.of(id, id)).values());
        }
        run("INSERT INTO %s.%s (id, k, c, pad) VALUES %s".formatted(schema, table, values));
    }

    void update(int id, int k) throws SQLException {
        tallied(CAPTURED, "UPDATE", Row.of(id, k));
        run("UPDATE %s.t SET k = %d WHERE id = %d".formatted(CAPTURED, k, id));
    }

    void delete(int id, int k) throws SQLException {
        tallied(CAPTURED, "DELETE", Row.of(id, k));
        run("DELETE FROM %s.t WHERE id = %d".formatted(CAPTURED, id));
    }

    void run(String sql) throws SQLException {
        unsent.append(sql).append(';');
        if (unsent.length() >= SEND_AT) {
            send();
        }
    }

    void flush() throws SQLException {
        if (!unsent.isEmpty()) {
            send();
        }
    }

    /** Writes the last row, and gives the tally. */
    Tally finish() throws SQLException {
        Row last = tallied(CAPTURED, "INSERT", Row.LAST);
        unsent.append("INSERT INTO %s.t (id, k, c, pad) VALUES %s".formatted(CAPTURED, last.values()));
        send();
        return captured;
    }

    /** All rows written, captured or not. */
    long rows() {
        return rows;
    }

    private Row tallied(String schema, String kind, Row row) {
        rows++;
        if (schema.equals(CAPTURED)) {
            captured.add(kind, row::get);
        }
        return row;
    }

    private void send() throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(unsent.toString());
        }
        unsent.setLength(0);
    }

    record Row(int id, int k, String c, String pad) {
        static final Row LAST = new Row(-1, 0, LAST_ROW, "");

        static Row of(int id, int k) {
            byte[] noise = new byte[90];
            new SplittableRandom(id).nextBytes(noise);
            return new Row(
                    id,
                    k,
                    HexFormat.of().formatHex(noise, 0, 60),
                    HexFormat.of().formatHex(noise, 60, 90));
        }

        String values() {
            return "(" + id + "," + k + ",'" + c + "','" + pad + "')";
        }

        String get(String column) {
            return switch (column) {
                case "id" -> Integer.toString(id);
                case "k" -> Integer.toString(k);
                case "c" -> c;
                case "pad" -> pad;
                default -> throw new IllegalArgumentException(column);
            };
        }
    }
}
