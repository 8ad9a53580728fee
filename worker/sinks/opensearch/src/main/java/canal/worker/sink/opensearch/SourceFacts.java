package canal.worker.sink.opensearch;

import static java.util.stream.Collectors.toSet;

import canal.worker.mysql.Endpoint;
import canal.worker.mysql.MysqlConnection;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.schema.TableName;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Asks a source for the few things that the log does not tell: collations, time zones and foreign keys. It reads no rows. */
final class SourceFacts implements AutoCloseable {
    private static final int MAX_OFFSETS = 100_000;

    /** No zone changes its offset at any other time than a quarter of an hour. */
    private static final int QUARTER = 15;

    private record Offset(String source, String zone, LocalDateTime time, boolean toUtc) {}

    private final Map<String, List<Endpoint>> sources;
    private final Map<String, MysqlConnection> connections = new HashMap<>();
    private final Map<List<Object>, Boolean> collations = new HashMap<>();
    private final Map<Offset, Optional<Long>> offsets = new HashMap<>();

    SourceFacts(Map<String, List<Endpoint>> sources) {
        this.sources = sources;
    }

    /** Whether the column's collation takes letters of either case for equal. False if no source has it any more. */
    boolean ignoresCase(TableName table, String column) {
        String query =
                "SELECT COLLATION_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s AND COLUMN_NAME = %s"
                        .formatted(
                                SqlLiterals.text(table.schema()),
                                SqlLiterals.text(table.table()),
                                SqlLiterals.text(column));
        return collations.computeIfAbsent(
                List.of(table, column),
                _ -> sources.keySet().stream()
                        .flatMap(source -> ask(source, query).stream())
                        .anyMatch(collation -> collation.endsWith("_ci")));
    }

    /** The columns of a table that a foreign key has or refers to, in lower case. */
    Set<String> foreignKeyColumns(String source, TableName table) {
        String query = """
        SELECT COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE
        WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s AND REFERENCED_TABLE_NAME IS NOT NULL
        UNION SELECT REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE
        WHERE REFERENCED_TABLE_SCHEMA = %1$s AND REFERENCED_TABLE_NAME = %2$s""".formatted(SqlLiterals.text(table.schema()), SqlLiterals.text(table.table()));
        return connections.computeIfAbsent(source, this::connect).rows(query).stream()
                .flatMap(row -> Stream.ofNullable(row.getFirst()))
                .map(Alteration::folded)
                .collect(toSet());
    }

    /** @param zone as a statement's session names it, or empty */
    Conversion.Zone zone(String source, String zone) {
        return (time, toUtc) -> {
            if (offsets.size() > MAX_OFFSETS) {
                offsets.clear();
            }
            LocalDateTime quarter = time.withSecond(0).withMinute(time.getMinute() / QUARTER * QUARTER);
            return offsets.computeIfAbsent(new Offset(source, zone, quarter, toUtc), this::seconds)
                    .map(time::plusSeconds);
        };
    }

    /** After DDL, which may change a collation. It connects again when it is next asked. */
    void forget() {
        collations.clear();
        close();
    }

    /** Keeps what it has learnt. A server would end a connection that idles for hours. */
    @Override
    public void close() {
        connections.values().forEach(MysqlConnection::close);
        connections.clear();
    }

    private Optional<Long> seconds(Offset offset) {
        if (offset.zone().isEmpty()) {
            return Optional.empty();
        }
        if (offset.zone().matches("[-+]\\d\\d:\\d\\d")) {
            long ahead = ZoneOffset.of(offset.zone()).getTotalSeconds();
            return Optional.of(offset.toUtc() ? -ahead : ahead);
        }
        String zone = SqlLiterals.text(offset.zone());
        String query = "SELECT TIMESTAMPDIFF(SECOND, '%s:00', CONVERT_TZ('%1$s:00', %s))"
                .formatted(offset.time(), offset.toUtc() ? zone + ", '+00:00'" : "'+00:00', " + zone);
        return ask(offset.source(), query).map(Long::valueOf);
    }

    private Optional<String> ask(String source, String query) {
        return connections.computeIfAbsent(source, this::connect).rows(query).stream()
                .findFirst()
                .map(List::getFirst);
    }

    private MysqlConnection connect(String source) {
        List<Endpoint> servers = Objects.requireNonNull(sources.get(source));
        for (Endpoint server : servers.subList(0, servers.size() - 1)) {
            try {
                return MysqlConnection.open(server);
            } catch (Problem _) {
                // A standby knows the same.
            }
        }
        return MysqlConnection.open(servers.getLast());
    }
}
