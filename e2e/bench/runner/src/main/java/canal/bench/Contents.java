package canal.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** A count of a table's rows, and a checksum of their values that does not depend on their order. */
final class Contents {
    private static final int FETCH_SIZE = 10_000;

    private long rows;
    private long checksum;

    static Contents of(Connection connection) throws SQLException {
        return of(connection, _ -> {});
    }

    /** Reads the captured table, in MySQL or PostgreSQL, and closes the connection. */
    static Contents of(Connection connection, Consumer<List<String>> eachRow) throws SQLException {
        var contents = new Contents();
        try (connection;
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.setFetchSize(FETCH_SIZE);
            ResultSet row = statement.executeQuery(
                    "SELECT %s FROM %s.t".formatted(String.join(", ", Tally.COLUMNS), Changes.CAPTURED));
            while (row.next()) {
                var values = new ArrayList<String>();
                for (int column = 1; column <= Tally.COLUMNS.size(); column++) {
                    values.add(row.getString(column));
                }
                contents.add(values);
                eachRow.accept(values);
            }
        }
        return contents;
    }

    /** @param values those of {@link Tally#COLUMNS} */
    void add(List<String> values) {
        var crc = new CRC32C();
        crc.update(String.join(",", values).getBytes(UTF_8));
        checksum += crc.getValue();
        rows++;
    }

    long rows() {
        return rows;
    }

    void mustEqual(Contents source) {
        if (rows != source.rows || checksum != source.checksum) {
            throw new IllegalStateException("The target holds %d rows with the checksum %x, and the source %d with %x"
                    .formatted(rows, checksum, source.rows, source.checksum));
        }
    }
}
