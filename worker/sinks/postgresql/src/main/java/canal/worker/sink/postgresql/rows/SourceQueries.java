package canal.worker.sink.postgresql.rows;

import canal.worker.mysql.Endpoint;
import canal.worker.mysql.MysqlConnection;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks the source what the stream does not say. Few changes need that. */
final class SourceQueries implements AutoCloseable {
    private final List<Endpoint> sources;
    private @Nullable MysqlConnection connection;

    /** @param sources every source and standby */
    SourceQueries(List<Endpoint> sources) {
        this.sources = sources;
    }

    /** By the column's collation, which PostgreSQL lacks. Empty if the source has no such column any more. */
    Optional<Boolean> areEqual(TableName table, String column, String one, String other) {
        MysqlConnection source = connect();
        return source
                .rows(
                        "SELECT CHARACTER_SET_NAME, COLLATION_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s AND LOWER(COLUMN_NAME) = %s"
                                .formatted(
                                        SqlLiterals.text(table.schema()),
                                        SqlLiterals.text(table.table()),
                                        SqlLiterals.text(column)))
                .stream()
                .findFirst()
                .map(row -> row.getFirst() != null
                        && Objects.equals(
                                source.rows("SELECT CONVERT(%s USING %s) COLLATE %s = CONVERT(%s USING %2$s)"
                                                .formatted(
                                                        SqlLiterals.text(one),
                                                        row.getFirst(),
                                                        row.getLast(),
                                                        SqlLiterals.text(other)))
                                        .getFirst()
                                        .getFirst(),
                                "1"));
    }

    /** Those of the table's columns that refer to a parent, as it is now. */
    List<String> referringColumns(TableName table) {
        return connect()
                .rows(
                        "SELECT COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL AND TABLE_SCHEMA = %s AND TABLE_NAME = %s"
                                .formatted(SqlLiterals.text(table.schema()), SqlLiterals.text(table.table())))
                .stream()
                .map(row -> String.valueOf(row.getFirst()))
                .toList();
    }

    private MysqlConnection connect() {
        String failure = "";
        for (int i = 0; connection == null && i < sources.size(); i++) {
            try {
                connection = MysqlConnection.open(sources.get(i));
            } catch (Problem problem) {
                failure = problem.getMessage();
            }
        }
        if (connection == null) {
            throw new Problem(Reason.SINK_FAILED, "The sink must ask the source about a foreign key. " + failure);
        }
        return connection;
    }

    /** The next question opens another connection. */
    @Override
    public void close() {
        if (connection != null) {
            connection.close();
            connection = null;
        }
    }
}
