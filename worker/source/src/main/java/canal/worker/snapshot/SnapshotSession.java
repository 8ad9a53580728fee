package canal.worker.snapshot;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.PositionOrder;
import canal.worker.binlog.Timeline;
import canal.worker.bytes.ArrayPool;
import canal.worker.schema.TableDefinitionReader;
import canal.worker.schema.TableName;
import canal.worker.source.BinlogSource;
import canal.worker.source.SourceConnection;
import canal.worker.source.SourceSession;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a source in short transactions, and finds out where in the log each of them lies. Not thread-safe. */
final class SnapshotSession implements AutoCloseable {
    private static final String SETTINGS = """
            SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES', character_set_results = NULL,
                sql_big_selects = 1, sql_auto_is_null = 0, completion_type = 0,
                max_sort_length = 32768, sort_buffer_size = 4194304""";

    private static final String START = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";
    private static final String COMMIT = "COMMIT";
    private static final String ONGOING = "SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'";
    private static final String VIEW_POSITION = "SHOW STATUS LIKE 'Binlog_snapshot_%'";
    private static final int FIRST_TO_CACHE_STATISTICS = 80003;

    private final SourceSession source;
    private final SourceConnection connection;
    private final ArrayPool pagePool;
    private final Timeline timeline;
    private final long serverId;
    private final boolean doublesHaveFractions;
    private final boolean anonymous;
    private final boolean commitsInOrder;

    private final Duration roundTrip;
    private @Nullable TableDefinitionReader definitions;

    /** Set if the current job has fixed its position in the binlog with {@link #fixPosition}. */
    private @Nullable Supplier<BinlogPosition> position;

    /** Whether the statements that end the current job's transaction are on their way. */
    private boolean ending;

    /** @param known any file that the server still has */
    SnapshotSession(BinlogSource server, LogFile known, ArrayPool pagePool) {
        this.pagePool = pagePool;
        this.source = server.session(known);
        this.connection = source.connection();
        this.timeline = known.timeline();
        try {
            boolean mysql = !timeline.mariaDb();
            // Under SERIALIZABLE a read would lock its rows.
            var settings =
                    new ArrayList<>(List.of(SETTINGS, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"));
            if (mysql && connection.version().number() >= FIRST_TO_CACHE_STATISTICS) {
                // Or else asking for a table's size would store it.
                settings.add("SET information_schema_stats_expiry = 0");
            }
            String query =
                    "SELECT @@server_id" + (mysql ? ", JSON_ARRAY(1e0), @@gtid_mode, @@binlog_order_commits" : "");
            long began = System.nanoTime();
            List<@Nullable String> facts = connection.rows(query).getFirst();
            roundTrip = Duration.ofNanos(System.nanoTime() - began);
            sendAhead(settings);
            settings.forEach(connection::execute);
            serverId = Long.parseLong(cell(facts, 0));
            doublesHaveFractions = !mysql || cell(facts, 1).contains(".");
            anonymous = mysql && !cell(facts, 2).equals("ON");
            commitsInOrder = anonymous && cell(facts, 3).equals("1");
        } catch (RuntimeException e) {
            source.close();
            throw e;
        }
    }

    SourceConnection connection() {
        return connection;
    }

    /** Whether JSON's 1.0 prints differently from its 1, as it does not in the earlier releases of MySQL 5.7. */
    boolean doublesHaveFractions() {
        return doublesHaveFractions;
    }

    ArrayPool pagePool() {
        return pagePool;
    }

    /** How long one short query has taken. */
    Duration roundTrip() {
        return roundTrip;
    }

    TableDefinitionReader definitions() {
        if (definitions == null) {
            definitions = new TableDefinitionReader(connection, connection.version());
        }
        return definitions;
    }

    /** Does a job in one transaction, and in one round trip if the job knows all of its statements beforehand. */
    FetchResult.Fetched read(FetchJob job) {
        return read(job.firstStatements(this), () -> List.of(job.run(this))).getFirst();
    }

    List<FetchResult.Fetched> read(SmallTablesRead tables) {
        return read(tables.firstStatements(this), () -> tables.run(this));
    }

    /** What {@link #read} runs after a job, which may send these ahead behind its own last statement. */
    List<String> lastStatements() {
        return List.of(COMMIT, source.logEndQuery());
    }

    void sendAhead(List<String> statements) {
        ending = statements.contains(COMMIT);
        connection.sendAhead(statements);
    }

    /** Begins a transaction with a consistent view. */
    LowWatermark begin() {
        return begin(List.of()).get();
    }

    void end() {
        connection.execute(COMMIT);
    }

    /** Blocks DDL on the table until the transaction ends. Throws unless the account may read every column. */
    void hold(TableName table) {
        connection.execute(holdStatement(table));
    }

    static String holdStatement(TableName table) {
        return "SELECT * FROM " + SourceTable.quoted(table) + " LIMIT 0";
    }

    /**
     * Gives the job's result the current end of the binlog as its position. The job sees nothing that is logged later,
     * however long it reads.
     */
    void fixPosition() {
        position = source.askForLogEnd();
    }

    String fixPositionStatement() {
        return source.logEndQuery();
    }

    PositionOrder logEnd() {
        return source.askForLogEnd().get().order();
    }

    /**
     * The earliest position that is after all changes to transactional tables that a view which has just begun can see.
     */
    PositionOrder endOf(LowWatermark view) {
        return timeline.mariaDb() ? view.logged() : logEnd();
    }

    FetchResult.Fetched fetched(FetchFindings findings, LowWatermark lowWatermark, PositionOrder logEnd) {
        long age = NANOSECONDS.toSeconds(System.nanoTime() - lowWatermark.nanos());
        return new FetchResult.Fetched(
                findings,
                lowWatermark,
                logEnd,
                connection.version(),
                serverId,
                Instant.now().getEpochSecond() - age);
    }

    @Override
    public void close() {
        source.close();
    }

    static String cell(List<@Nullable String> row, int column) {
        return requireNonNullElse(row.get(column), "");
    }

    private List<FetchResult.Fetched> read(List<String> firstStatements, Supplier<List<FetchFindings>> work) {
        position = null;
        Supplier<LowWatermark> begun = begin(firstStatements);
        List<FetchFindings> findings = work.get();
        if (!ending) {
            sendAhead(lastStatements());
        }
        end();
        Supplier<BinlogPosition> logEnd = source.askForLogEnd();
        LowWatermark lowWatermark = begun.get();
        PositionOrder at = requireNonNullElse(position, logEnd).get().order();
        return findings.stream().map(found -> fetched(found, lowWatermark, at)).toList();
    }

    /** Getting the result may take a query, so it must wait until the answers to the following statements are read. */
    private Supplier<LowWatermark> begin(List<String> following) {
        long nanos = System.nanoTime();
        List<String> own = timeline.mariaDb()
                ? List.of(START, VIEW_POSITION)
                : anonymous ? List.of(source.logEndQuery(), ONGOING, START) : List.of(source.logEndQuery(), START);
        sendAhead(Stream.concat(own.stream(), following.stream()).toList());
        return timeline.mariaDb() ? beginOnMariaDb(nanos) : beginOnMysql(nanos);
    }

    /** A transaction counts as ongoing from before it is logged until after it is visible. */
    private Supplier<LowWatermark> beginOnMysql(long nanos) {
        Supplier<BinlogPosition> logEnd = source.askForLogEnd();
        long ongoing = anonymous ? Long.parseLong(cell(connection.rows(ONGOING).getFirst(), 1)) : 0;
        connection.execute(START);
        return () -> {
            BinlogPosition end = logEnd.get();
            return new LowWatermark(
                    end.order(), end.gtids(), ongoing == 0 || commitsInOrder ? ongoing : Long.MAX_VALUE, nanos);
        };
    }

    private Supplier<LowWatermark> beginOnMariaDb(long nanos) {
        connection.execute(START);
        List<List<@Nullable String>> view = connection.rows(VIEW_POSITION);
        return () -> new LowWatermark(
                source.orderOf(cell(view.getFirst(), 1), Long.parseLong(cell(view.getLast(), 1))), null, 0, nanos);
    }
}
