package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.PositionOrder;
import canal.worker.binlog.QueryEvent;
import canal.worker.charset.CharacterSet;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.SqlDialect;
import canal.worker.schema.sql.SqlParser;
import canal.worker.schema.sql.SqlPiece;
import canal.worker.schema.sql.SqlStatement;
import canal.worker.schema.sql.TokenScanner;
import canal.worker.source.BinlogSource;
import canal.worker.transaction.TransactionEvent;
import canal.worker.transaction.TransactionReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** The DDL that one server has logged ahead of the sink. Each part of the log is read once, however many tables ask. */
final class LaterStatements {
    private static final int BEGINNING_BYTES = 256;

    record Alteration(SqlStatement.AlterTable statement, List<SqlPiece> pieces) {}

    /**
     * What has become of a table.
     *
     * @param name null if it has been dropped
     */
    record Fate(@Nullable QualifiedName name, List<Alteration> alterations) {}

    private record Logged(PositionOrder at, SqlStatement statement, String text, SqlDialect dialect) {}

    private final BinlogSource server;
    private final List<Logged> statements = new ArrayList<>();
    private BinlogPosition readUpTo;

    LaterStatements(BinlogSource server, BinlogPosition from) {
        this.server = server;
        this.readUpTo = from;
    }

    /** Reads on to the end of the log. */
    void catchUp() {
        var found = new ArrayList<Logged>();
        try (TransactionReader reader = server.survey(readUpTo)) {
            TransactionEvent.Receiver collector = event -> {
                if (event instanceof TransactionEvent.Query query && mayBeDdl(query.event())) {
                    PositionOrder transaction = reader.position().order();
                    found.add(parse(
                            new PositionOrder(
                                    transaction.timeline(),
                                    transaction.file(),
                                    query.metadata().offset()),
                            query.event()));
                }
            };
            while (reader.next(collector) != null) {
                readUpTo = reader.position();
                statements.addAll(found);
                found.clear();
            }
        }
    }

    /** @param same compares names as the server does */
    Fate of(QualifiedName table, PositionOrder after, BiPredicate<String, String> same) {
        BiPredicate<QualifiedName, QualifiedName> sameTable =
                (one, other) -> same.test(one.schema(), other.schema()) && same.test(one.table(), other.table());
        var alterations = new ArrayList<Alteration>();
        QualifiedName name = table;
        for (Logged logged : statements) {
            if (logged.at().compareTo(after) <= 0) {
                continue;
            }
            QualifiedName now = name;
            boolean gone = false;
            switch (logged.statement()) {
                case SqlStatement.AlterTable alter
                when sameTable.test(alter.table(), now) -> {
                    alterations.add(new Alteration(alter, SqlPiece.read(logged.text(), logged.dialect())));
                    name = alter.newName();
                }
                case SqlStatement.RenameTables rename -> {
                    for (SqlStatement.Move move : rename.moves()) {
                        name = sameTable.test(move.from(), name) ? move.to() : name;
                    }
                }
                case SqlStatement.DropTables drop ->
                    gone = drop.form() != SqlStatement.Form.TEMPORARY
                            && drop.targets().stream().anyMatch(each -> sameTable.test(each, now));
                case SqlStatement.CreateTable create ->
                    gone = create.ifTaken() == SqlStatement.IfTaken.REPLACE && sameTable.test(create.table(), now);
                case SqlStatement.DropDatabase drop -> gone = same.test(drop.name(), now.schema());
                default -> {}
            }
            if (gone) {
                return new Fate(null, alterations);
            }
        }
        return new Fate(name, alterations);
    }

    /** Wider than what the schema history follows, which has no use for most indexes. */
    private static boolean mayBeDdl(QueryEvent event) {
        var beginning = new String(event.sql(), 0, Math.min(event.sql().length, BEGINNING_BYTES), UTF_8);
        return !TokenScanner.beginsHarmlessly(beginning, new SqlDialect(event.server(), event.sqlMode()));
    }

    private static Logged parse(PositionOrder at, QueryEvent event) {
        String text = CharacterSet.ofCollation(event.clientCollation())
                .filter(charset -> !charset.isBinary())
                .map(charset -> charset.decode(event.sql()))
                .orElseGet(() -> new String(event.sql(), UTF_8));
        var dialect = new SqlDialect(event.server(), event.sqlMode());
        SqlStatement statement = SqlParser.parse(text, dialect, event.database());
        return switch (statement) {
            case SqlStatement.AlterTable _ -> new Logged(at, statement, text, dialect);
            // A backlog may create thousands of tables, whose columns are of no use here.
            case SqlStatement.CreateTable create ->
                new Logged(
                        at,
                        new SqlStatement.CreateTable(create.table(), create.form(), create.ifTaken(), null, List.of()),
                        "",
                        dialect);
            default -> new Logged(at, statement, "", dialect);
        };
    }
}
