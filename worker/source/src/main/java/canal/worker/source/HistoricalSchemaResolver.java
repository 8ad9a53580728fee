package canal.worker.source;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.PositionOrder;
import canal.worker.binlog.QueryEvent;
import canal.worker.binlog.Timeline;
import canal.worker.bytes.HeapGuard;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.DdlReplay;
import canal.worker.schema.ProvisionalCatalog;
import canal.worker.schema.RunningSchemaChanges;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.transaction.Transaction;
import canal.worker.transaction.TransactionEvent;
import canal.worker.transaction.TransactionReader;
import com.google.common.base.Suppliers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out what tables looked like in the past, without a lock. It reads the server's current tables and all DDL
 * logged since a starting position, and undoes that DDL. The log is read only once something depends on it.
 */
public final class HistoricalSchemaResolver {
    /** Reading less than this takes no longer than looking for another proof. */
    private static final long SHORT_LOG_BYTES = 8 << 20;

    /** About as much log as can be read in the time that replaying the DDL of one column takes. */
    private static final long LOG_BYTES_PER_COLUMN = 4096;

    /** A replay makes a second catalog. */
    private static final long HEAP_BYTES_PER_COLUMN = 128;

    private record PositionedDdl(PositionOrder at, QueryEvent statement) {}

    private record ServerSchema(SchemaCatalog catalog, PositionOrder logEnd) {}

    private final BinlogSource source;
    private final BinlogPosition from;
    private final ServerSchema serverSchema;
    private final Supplier<Optional<DdlSummary>> summary;

    /** Null until the log has been read to its end. */
    private @Nullable List<PositionedDdl> statements;

    public HistoricalSchemaResolver(BinlogSource source, BinlogPosition from) {
        this.source = source;
        this.from = from;
        Timeline timeline = from.file().timeline();
        serverSchema = source.ask((server, connection) -> {
            server.requireSameAs(timeline);
            SchemaCatalog catalog = SchemaCatalog.read(connection, connection.version());
            return new ServerSchema(catalog, server.end(from.file()).order());
        });
        summary = Suppliers.memoize(() -> ask((_, connection) -> DdlSummary.read(connection, present())));
    }

    /** Whether the schema at this position can be worked out. It must not be before the starting position. */
    public boolean covers(BinlogPosition position) {
        return position.order().compareTo(serverSchema.logEnd()) < 0;
    }

    /** The position of the last DDL statement. From there on, the tables are as they were read from the server. */
    public Optional<PositionOrder> lastStatement() {
        return logged().stream().map(PositionedDdl::at).reduce((_, later) -> later);
    }

    /** The tables just before the event at that position. Earlier statements of the same transaction are included. */
    public SchemaCatalog catalogAt(PositionOrder position) {
        return serverSchema
                .catalog()
                .before(logged().stream()
                        .filter(logged -> logged.at().compareTo(position) >= 0)
                        .map(PositionedDdl::statement)
                        .toList());
    }

    /** Whether DDL since the first position has left one of these tables unknown there. */
    boolean losesAnyOf(Predicate<TableName> tables) {
        if (logged().isEmpty()) {
            return false;
        }
        SchemaCatalog then = catalogAt(from.order());
        return then.tableNames().stream()
                .anyMatch(table -> tables.test(table) && then.lookup(table) instanceof TableLookup.Unknown);
    }

    /** The catalog for a history that starts at the first position, which may lie in the middle of an online schema change. */
    public SchemaCatalog startingCatalog(Predicate<TableName> captured) {
        return startingCatalog(statements(), captured, _ -> false);
    }

    /**
     * Like {@link #startingCatalog}, but reads a long log only until something else proves the tables. The result may be
     * a {@link ProvisionalCatalog}.
     */
    public SchemaCatalog firstCatalog(Predicate<TableName> captured) {
        if (!covers(from)) {
            return startingCatalog(captured);
        }
        BinlogIndex index = source.ask((server, _) -> server.index(from.file()));
        long ahead = index.bytesAfter(from);
        if (ahead < SHORT_LOG_BYTES) {
            return startingCatalog(captured);
        }
        var search = new FirstSearch(captured);
        // A replay that fails has read the log before the start for nothing, so that part must be the smaller by far.
        long behind = index.bytes() - ahead;
        if (index.oldest().suffix() == 1
                && behind <= ahead / 2
                && replayPaysFor(ahead)
                && (behind < SHORT_LOG_BYTES || !search.promisesToBeShort())) {
            search.replayFrom(index.oldest());
        }
        return search.run();
    }

    /** What settles a {@link ProvisionalCatalog} at the first position. */
    public ProvisionalCatalog.Search search(Predicate<TableName> captured) {
        return new ProvisionalCatalog.Search(startingCatalog(captured), statements(), present());
    }

    /** Whether the server knows of DDL after that position that would leave the table unknown there. It reads no log. */
    public boolean isRedefinedAfter(BinlogPosition position, TableName table) {
        return statements == null
                && position.epochSeconds() > 0
                && present().lookup(table) instanceof TableLookup.Known
                && summary.get()
                        .map(ddl -> present().before(ddl.someAfter(position.epochSeconds())))
                        .filter(catalog -> catalog.lookup(table) instanceof TableLookup.Unknown)
                        .isPresent();
    }

    /**
     * Like {@link #startingCatalog}, for a history that replaces one which had read to the same point, or a little
     * further, in another binlog.
     */
    public SchemaCatalog continuing(SchemaCatalog known, Predicate<TableName> captured) {
        return startingCatalog(
                        statements(),
                        captured,
                        table -> known.isProvenShadow(table) || (known.hasTable(table) && !known.isShadow(table)))
                .succeeding(known);
    }

    private SchemaCatalog startingCatalog(
            List<QueryEvent> since, Predicate<TableName> captured, Predicate<TableName> settled) {
        var runningChanges = new RunningSchemaChanges(present(), since, captured, settled);
        new ShadowTableSearch(source, from).reportTo(runningChanges);
        return runningChanges.result();
    }

    /** The server's tables as they were read. */
    public SchemaCatalog present() {
        return serverSchema.catalog();
    }

    /** All DDL from the first position on. */
    public List<QueryEvent> statements() {
        return logged().stream().map(PositionedDdl::statement).toList();
    }

    private boolean replayPaysFor(long logBytes) {
        long columns = present().tableNames().stream()
                .mapToLong(table -> present().lookup(table) instanceof TableLookup.Known known
                        ? known.definition().columns().size()
                        : 0)
                .sum();
        return columns * LOG_BYTES_PER_COLUMN <= logBytes && HeapGuard.has(columns * HEAP_BYTES_PER_COLUMN);
    }

    private <T> T ask(BiFunction<ServerQueries, SourceConnection, T> question) {
        return source.ask((server, connection) -> {
            server.requireSameAs(from.file().timeline());
            return question.apply(server, connection);
        });
    }

    private List<PositionedDdl> logged() {
        if (statements == null) {
            var found = new ArrayList<PositionedDdl>();
            scan(from, this::covers, found::add, _ -> {});
            statements = found;
        }
        return statements;
    }

    private void scan(
            BinlogPosition start,
            Predicate<BinlogPosition> goesOn,
            Consumer<PositionedDdl> action,
            Consumer<Transaction> afterEach) {
        if (!goesOn.test(start)) {
            return;
        }
        try (TransactionReader reader = source.scan(start, _ -> false)) {
            TransactionEvent.Receiver collector = transactionEvent -> {
                if (transactionEvent instanceof TransactionEvent.Query query
                        && SchemaCatalog.mayChangeSchema(query.event())) {
                    PositionOrder transaction = reader.position().order();
                    var at = new PositionOrder(
                            transaction.timeline(),
                            transaction.file(),
                            query.metadata().offset());
                    action.accept(new PositionedDdl(at, query.event()));
                }
            };
            while (goesOn.test(reader.position())) {
                afterEach.accept(reader.expectNext(collector));
            }
        }
    }

    /** Reads on from the first position, until a replay, the DDL summary or the tables' times make the rest needless. */
    private final class FirstSearch {
        private final Predicate<TableName> captured;
        private final Supplier<Optional<TableTimes>> tableTimes;
        private final Supplier<LogClock> clock =
                Suppliers.memoize(() -> ask((server, _) -> new LogClock(server.serverId(), server.nowSeconds())));
        private final List<PositionedDdl> found = new ArrayList<>();
        private @Nullable DdlReplay replay;
        private @Nullable SchemaCatalog proven;

        FirstSearch(Predicate<TableName> captured) {
            this.captured = captured;
            this.tableTimes =
                    Suppliers.memoize(() -> ask((_, connection) -> TableTimes.read(connection, present(), captured)));
        }

        /** A guess, which only decides what is tried first. */
        boolean promisesToBeShort() {
            double soon = from.epochSeconds() + 2.0;
            var time = new LogClock.Reading(soon, soon, soon);
            return summary.get().flatMap(ddl -> ddl.after(time)).isPresent()
                    || tableTimes.get().filter(times -> times.sufficeAt(time)).isPresent();
        }

        void replayFrom(LogFile oldest) {
            var begun = new DdlReplay(present(), captured);
            var beginning = new BinlogPosition(
                    oldest,
                    LogFile.FIRST_OFFSET,
                    GtidSet.parse("", oldest.timeline().mariaDb()),
                    0);
            try {
                scan(
                        beginning,
                        position -> position.compareOrder(from) < 0,
                        ddl -> begun.follow(ddl.statement()),
                        _ -> {});
            } catch (Problem problem) {
                // A fault before the start is no reason not to start.
                if (!problem.reason().isAboutAnEvent() && problem.reason() != Reason.BINLOG_PURGED) {
                    throw problem;
                }
                return;
            }
            begun.reachStart();
            replay = begun;
            proven = begun.result().orElse(null);
        }

        SchemaCatalog run() {
            scan(from, position -> proven == null && covers(position), this::follow, this::tryEvidence);
            if (proven != null) {
                return proven;
            }
            statements = found;
            return startingCatalog(captured);
        }

        private void follow(PositionedDdl ddl) {
            found.add(ddl);
            if (replay != null && proven == null) {
                replay.follow(ddl.statement());
                proven = replay.result().orElse(null);
            }
        }

        private void tryEvidence(Transaction transaction) {
            LogClock.Reading time = proven == null ? clock.get().after(transaction) : null;
            if (time != null) {
                proven = summary.get()
                        .flatMap(ddl -> ddl.after(time))
                        .map(this::catalogBefore)
                        .or(() -> tableTimes
                                .get()
                                .filter(times -> times.sufficeAt(time))
                                .map(times -> ProvisionalCatalog.of(
                                        catalogBefore(List.of()), table -> times.isUnchangedAfter(table, time))))
                        .orElse(null);
            }
        }

        private SchemaCatalog catalogBefore(List<QueryEvent> unread) {
            return startingCatalog(
                    Stream.concat(found.stream().map(PositionedDdl::statement), unread.stream())
                            .toList(),
                    captured,
                    _ -> false);
        }
    }
}
