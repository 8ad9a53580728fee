package canal.worker.source;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.TlsSettings;
import canal.worker.schema.TableName;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** DDL that runs between the search for a position and the reading of the tables. */
@Tag("server")
class StartingPointTest {
    private static final TableName TABLE = new TableName("starting_point", "t");

    private final MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
    private int renames;

    @Test
    void theEndOfTheLogMovesPastAnAlterThatCannotBeUndone() {
        server.execute("CREATE DATABASE starting_point", "CREATE TABLE starting_point.t (c0 int)");
        var latest = new StartPosition.Latest();

        assertThat(columnsAt(latest, TABLE::equals, 2)).containsExactly("c2");

        assertThat(columnsAt(latest, _ -> false, 2)).isEmpty();
        assertThat(renames).as("another table's ALTER causes no second try").isEqualTo(3);

        MysqlServer.Position fixed = server.position();
        assertThat(columnsAt(new StartPosition.Offset(fixed.file(), fixed.offset()), TABLE::equals, 2))
                .isEmpty();
        assertThat(renames).as("a position that the user gave stays").isEqualTo(4);

        assertThat(columnsAt(latest, TABLE::equals, Integer.MAX_VALUE / 2)).isEmpty();
        assertThat(renames).isEqualTo(4 + StartingPoint.MAX_TRIES);
    }

    /** Empty if they are unknown. The column is renamed after each of the first searches. */
    private List<String> columnsAt(StartPosition start, Predicate<TableName> captured, int disturbedSearches) {
        var endpoint = new Endpoint(
                server.host(),
                server.port(),
                MysqlServer.CAPTURE_USER,
                MysqlServer.CAPTURE_PASSWORD,
                TlsSettings.of(TlsSettings.Mode.DISABLED));
        var source = new BinlogSource(endpoint, Duration.ofSeconds(30), 1 << 24);
        int last = renames + disturbedSearches;
        StartingPoint point = StartingPoint.find(
                source,
                start,
                () -> {
                    PositionResolver.Found found = new PositionResolver(source).find(start, 0);
                    if (renames < last) {
                        server.execute("ALTER TABLE starting_point.t CHANGE c%d c%d int".formatted(renames, ++renames));
                    }
                    return found;
                },
                captured);
        return point.schema().firstCatalog(captured).columnNames(TABLE);
    }
}
