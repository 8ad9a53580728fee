package canal.worker.sink.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.PositionOrder;
import canal.worker.bytes.MemoryBudget;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.MysqlConnection;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.SqlDialect;
import canal.worker.schema.sql.SqlPiece;
import canal.worker.source.BinlogSource;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Asks the sources what the stream does not say about their tables. It belongs to one connection to the target. */
final class SourceTables {
    private static final Duration HEARTBEAT = Duration.ofSeconds(10);

    /** So that a definition is printed in one way, and its times read the same in the target. */
    private static final String SETTINGS = "SET sql_mode = '', sql_quote_show_create = 1, time_zone = '+00:00'";

    /**
     * A point of the stream.
     *
     * @param transaction where reading would resume
     * @param offset of the event in that transaction, or negative for a snapshot
     */
    record Place(String source, BinlogPosition transaction, long offset) {
        /** A statement lies after the event that begins its transaction, and so after this. */
        PositionOrder order() {
            PositionOrder start = transaction.order();
            return new PositionOrder(start.timeline(), start.file(), Math.max(start.offset() - 1, offset));
        }
    }

    private final MysqlSettings settings;
    private final Map<List<Object>, LaterStatements> later = new HashMap<>();
    private final Map<QualifiedName, List<String>> cascading = new HashMap<>();

    SourceTables(MysqlSettings settings) {
        this.settings = settings;
    }

    SourceDefinition definitionAt(Place place, QualifiedName table) {
        return ask(place.source(), table, (endpoint, server) -> {
            LaterStatements ahead = later.computeIfAbsent(
                    List.of(place.source(), endpoint.address()),
                    _ -> new LaterStatements(
                            new BinlogSource(
                                    endpoint, HEARTBEAT, MemoryBudget.current().maxEventBytes()),
                            place.transaction()));
            BiPredicate<String, String> same =
                    cell(server, "SELECT @@lower_case_table_names").equals("0")
                            ? String::equals
                            : String::equalsIgnoreCase;
            // The definition counts only if no statement on the table has come while it was read.
            while (true) {
                LaterStatements.Fate fate = ahead.of(table, place.order(), same);
                SourceDefinition definition = read(server, requireNonNullElse(fate.name(), table), fate.name() != null);
                catchUp(ahead);
                if (ahead.of(table, place.order(), same).equals(fate)) {
                    fate.alterations().reversed().forEach(each -> definition.undo(each.statement(), each.pieces()));
                    return definition;
                }
            }
        });
    }

    /** The default of a database as it is now, or empty if that is gone. */
    String collationOf(String source, String database) {
        return ask(
                source,
                new QualifiedName(database, ""),
                (_, server) -> cell(
                        server,
                        "SELECT DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = "
                                + SqlLiterals.text(database)));
    }

    /** The columns through which a change of a parent's row can reach this table's rows, as the table is now. */
    List<String> cascadingColumns(String source, QualifiedName table) {
        return cascading.computeIfAbsent(
                table,
                _ -> ask(source, table, (_, server) -> read(server, table, true)).elements().stream()
                        .filter(element -> element.kind() == TableElement.Kind.FOREIGN)
                        .filter(key -> key.has("CASCADE") || key.has("NULL"))
                        .flatMap(key -> key.columns().stream())
                        .toList());
    }

    /** Call it after DDL. */
    void forget() {
        cascading.clear();
    }

    /** A log that is purged up to here tells nothing, and the stream must not stop for that. */
    private static void catchUp(LaterStatements ahead) {
        try {
            ahead.catchUp();
        } catch (Problem problem) {
            if (problem.reason() != Reason.BINLOG_PURGED) {
                throw problem;
            }
        }
    }

    /** @param itself false for a table that has only taken the name, of which the collations are the best guess */
    private static SourceDefinition read(MysqlConnection server, QualifiedName table, boolean itself) {
        List<List<@Nullable String>> listed =
                server.rows("SELECT TABLE_COLLATION FROM information_schema.TABLES WHERE TABLE_TYPE <> 'VIEW' AND "
                        + SqlText.isTable(table));
        if (listed.isEmpty()) {
            return new SourceDefinition(List.of(), Map.of(), "");
        }
        String quoted = DdlRewriter.quoted(table);
        var collations = new HashMap<String, String>();
        server.forEachRow(
                "SHOW FULL COLUMNS FROM " + quoted,
                row -> collations.put(TargetConnection.cell(row, 0), TargetConnection.cell(row, 2)));
        String text = itself
                ? TargetConnection.cell(
                        server.rows("SHOW CREATE TABLE " + quoted).getFirst(), 1)
                : "";
        return new SourceDefinition(
                SqlPiece.read(text, new SqlDialect(server.version(), 0)),
                collations,
                TargetConnection.cell(listed.getFirst(), 0));
    }

    private static String cell(MysqlConnection server, String query) {
        return server.rows(query).stream()
                .findFirst()
                .map(row -> TargetConnection.cell(row, 0))
                .orElse("");
    }

    /** Tries the source, and then its standbys. */
    private <T> T ask(String source, QualifiedName table, BiFunction<Endpoint, MysqlConnection, T> question) {
        Problem first = null;
        for (Endpoint endpoint : requireNonNull(settings.sources().get(source))) {
            try (MysqlConnection server = MysqlConnection.open(endpoint)) {
                server.execute(SETTINGS);
                return question.apply(endpoint, server);
            } catch (Problem problem) {
                first = requireNonNullElse(first, problem);
            }
        }
        throw new Problem(
                Reason.SINK_FAILED,
                "The sink needs the source's definition of %s. %s"
                        .formatted(SqlText.shown(table), requireNonNull(first).getMessage()));
    }
}
